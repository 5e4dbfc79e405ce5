#include "probes/check/exam.h"

#include "loader/report/report.h"
#include "probes/machine/libraries.h"

bool exam_begin(exam *state, session *run, inquiry how)
{
    *state = (exam){run, run->arena, how};
    cubridge_status status = cbr_lookup_begin(&state->lookup, NULL, run->report);
    /* The look-up's losers are not the subject's libraries, so they stay out of the report. */
    state->lookup.report = NULL;
    /* Nor does it matter what LD_PRELOAD has put into cuprobe itself. */
    state->lookup.inventory.listed_objects = true;
    ldso_machine_read(run->arena, &state->lookup.machine, &state->ldso);
    return status == CUBRIDGE_OK;
}

void exam_end(exam *state)
{
    state->lookup.settings.log = NULL;
    cbr_lookup_end(&state->lookup, CUBRIDGE_OK);
}

bool exam_found_cuda(const exam *state)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->now.uses_cuda)
            return true;
    return false;
}

static void add_once(cbr_arena *arena, cbr_list *files, binary *file)
{
    CBR_FOR_EACH (const binary, known, *files)
        if (known == file)
            return;
    cbr_list_add(arena, files, file);
}

/* cuDNN aborts if it is asked before the part that holds its version call is loaded. */
static bool add_first_part(cbr_arena *arena, const trial *tried, const cbr_candidate *cudnn,
                           cbr_list *files)
{
    const cbr_part *parts = cbr_parts_of(CBR_CUDNN, cudnn->version.part[0]);
    const char *name =
        parts ? cbr_format(arena, "%s.so.%d", parts->stem, cudnn->version.part[0]) : "";
    loaded *part = map_get(&tried->process.by_name, name);
    if (part)
        add_once(arena, files, part->file);
    return part != NULL;
}

static bool meets_a_bad_file(const trial *tried)
{
    CBR_FOR_EACH (const ldso_fault, fault, tried->process.faults)
        if (fault->kind == LDSO_BAD_FILE)
            return true;
    return false;
}

/* Only cuDNN's own call says which CUDA it was built for, so it is always asked. */
static void add_askable(const exam *state, const trial *tried, cbr_list *files)
{
    /* The child would meet it too, and its crash would be blamed on a sound library. */
    if (meets_a_bad_file(tried))
        return;
    for (size_t id = CBR_CUDART; id-- > 0;) {
        CBR_FOR_EACH (const loaded, object, tried->process.objects) {
            const cbr_candidate *candidate =
                binary_library(object->file) == id ? binary_candidate(object->file) : NULL;
            if (!candidate || candidate->stand_in || candidate->flaw.code == CUBRIDGE_STUB_LIBRARY)
                continue;
            if (id == CBR_CUDNN ? add_first_part(state->arena, tried, candidate, files)
                                : state->inquiry == ASK_EVERYTHING)
                add_once(state->arena, files, object->file);
        }
    }
}

/* One child for each major, since two majors can share a soname. */
static void ask_libraries(exam *state)
{
    string_map done = {0};
    CBR_FOR_EACH (const subject, first, state->subjects) {
        const char *key = cbr_format(state->arena, "%d", first->now.cuda_major);
        cbr_list files = {0};
        if (map_get(&done, key))
            continue;
        map_put(state->arena, &done, key, first);
        CBR_FOR_EACH (const subject, item, state->subjects)
            if (item->now.cuda_major == first->now.cuda_major)
                add_askable(state, &item->now, &files);
        if (files.count)
            probe_libraries(&state->run->probe, &files);
    }
}

/* In a folder that uses CUDA, the files that do not are none of our business. */
static bool matters(const exam *state, const subject *item)
{
    if (item->now.uses_cuda || item->file->status || cbr_equal(item->path, item->operand))
        return true;
    CBR_FOR_EACH (const subject, other, state->subjects)
        if (other->now.uses_cuda && other->operand == item->operand)
            return false;
    return !item->site;
}

void exam_examine(exam *state)
{
    /* Programs go first, since a plugin beside one starts with what that has loaded. */
    for (int programs = 1; programs >= 0; programs--)
        CBR_FOR_EACH (subject, item, state->subjects)
            if (binary_is_program(item->file) == programs)
                trial_link(item, NULL, &item->now);
    cbr_list kept = {0};
    CBR_FOR_EACH (subject, item, state->subjects)
        if (matters(state, item))
            cbr_list_add(state->arena, &kept, item);
    state->subjects = kept;

    ask_libraries(state);
    CBR_FOR_EACH (subject, item, state->subjects)
        trial_judge(item, &item->now);
    set_optional_aside(state);
}
