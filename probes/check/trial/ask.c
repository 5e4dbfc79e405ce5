/* Has the libraries that the subjects would load say which versions they are. */
#include "probes/check/trial/trial.h"

#include "probes/check/scratch.h"
#include "probes/machine/libraries.h"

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
    for (size_t id = CBR_CUDART; id-- > CBR_FIRST_CORE;) {
        CBR_FOR_EACH (const loaded, object, tried->process.objects) {
            const cbr_candidate *candidate =
                binary_library(object->file) == id ? binary_candidate(object->file) : NULL;
            if (!candidate || candidate->stand_in ||
                candidate->flaw.code == CUBRIDGE_STUB_LIBRARY ||
                is_in_scratch(state, object->file->real_path))
                continue;
            if (id == CBR_CUDNN ? add_first_part(state->arena, tried, candidate, files)
                                : state->inquiry == ASK_EVERYTHING)
                add_once(state->arena, files, object->file);
        }
    }
}

static bool has_namesake(const cbr_list *batch, const cbr_list *files)
{
    CBR_FOR_EACH (const binary, known, *batch)
        CBR_FOR_EACH (const binary, file, *files)
            if (known != file && known->elf.soname && file->elf.soname &&
                cbr_equal(known->elf.soname, file->elf.soname))
                return true;
    return false;
}

static cbr_list *batch_for(cbr_arena *arena, cbr_list *batches, const cbr_list *files)
{
    CBR_FOR_EACH (cbr_list, batch, *batches)
        if (!has_namesake(batch, files))
            return batch;
    cbr_list *fresh = NEW(arena, cbr_list);
    cbr_list_add(arena, batches, fresh);
    return fresh;
}

/* The first file under a soname answers for every later one, so subjects share a child only if
 * they agree on each. */
void ask_libraries(exam *state)
{
    cbr_list batches = {0};
    CBR_FOR_EACH (const subject, item, state->subjects) {
        cbr_list files = {0};
        add_askable(state, &item->now, &files);
        cbr_list *batch = files.count ? batch_for(state->arena, &batches, &files) : NULL;
        CBR_FOR_EACH (binary, file, files)
            add_once(state->arena, batch, file);
    }
    CBR_FOR_EACH (const cbr_list, batch, batches)
        probe_libraries(&(probe){state->arena, state->report, state->seconds}, batch);
}
