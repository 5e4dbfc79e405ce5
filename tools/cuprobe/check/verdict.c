/* From the subjects' problems to diagnostics: each cause once, the root cause first. */
#include "cause.h"

#include "report.h"

static const char *spare_path(subject *item, const problem *found)
{
    cbr_arena *arena = item->exam->arena;
    if (found->library == CBR_NO_LIBRARY)
        return is_nvidia_library(found->absent ? found->absent : "")
                   ? find_spare_file(item, found->absent)
                   : NULL;
    const cbr_candidate *spare =
        found->library == CBR_DRIVER
            ? choose_spare_driver(item->exam)
            : choose_spares(item, CBR_BIT(found->library)).chosen[found->library];
    if (!spare || !found->absent || cbr_parse_library_name(found->absent).library != CBR_NO_LIBRARY)
        return spare ? spare->path : NULL;
    const char *part = cbr_path(arena, spare->real_folder, found->absent);
    return cbr_exists(part) ? part : NULL;
}

static const char *no_driver_message(exam *state, problem *found)
{
    cbr_lookup *lookup = &state->lookup;
    lookup->report = cubridge_report_create();
    found->code = cbr_explain_no_driver(lookup, CUBRIDGE_ERROR);
    const cubridge_diagnostic *error = cubridge_report_error(lookup->report);
    const char *message = cbr_copy(state->arena, error ? error->message : "");
    found->fix = cbr_copy(state->arena, error ? error->fix : "");
    found->path = cbr_copy(state->arena, error ? error->path : "");
    cubridge_report_destroy(lookup->report);
    lookup->report = NULL;
    return message;
}

/* A name that does not resolve, and has no good copy anywhere. Leaves `absent` set if the
 * answer is simply to install it. */
static void explain_absence(subject *item, problem *found)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    const char *name = found->absent;
    const char *lost = NULL;
    const package *loser =
        found->library == CBR_DRIVER ? NULL : package_that_lost(item, cbr_base_name(name), &lost);
    if (loser) {
        found->path = lost;
        found->message = cbr_format(arena,
                                    "package %s lists %s, which is gone\nnote   uninstalling "
                                    "another package that shared the file does that",
                                    loser->name, lost);
        found->fix = cbr_format(
            arena, "%s %s", package_command(state, loser, "install --force-reinstall --no-deps"),
            cbr_shell_word(arena, cbr_format(arena, "%s%s%s", loser->name,
                                             loser->conda ? "=" : "==", loser->version)));
    } else if (cbr_parse_library_name(name).library == CBR_DRIVER) {
        found->message = no_driver_message(state, found);
    } else if (found->library == CBR_DRIVER) {
        found->message =
            cbr_format(arena, "the driver cannot open %s, so it cannot compile PTX\ndriver %s",
                       name, found->path);
        found->fix = "reinstall the driver's libraries, then:\nsudo ldconfig";
    } else {
        return;
    }
    found->absent = NULL;
}

static const char *major_text(cbr_arena *arena, const cbr_candidate *other,
                              const cbr_edition *wanted)
{
    if (other->cuda_major && other->cuda_major != wanted->cuda_major)
        return cbr_format(arena, "CUDA %d", other->cuda_major);
    return cbr_format(arena, "%s %d", cbr_libraries[other->library].title, other->version.part[0]);
}

static void add_other_copies(exam *state, cause *shared, cbr_library_id library, const char *name)
{
    cbr_arena *arena = state->arena;
    const cbr_edition *wanted = edition_wanted(shared->first, library);
    if (wanted)
        cbr_list_add(arena, &shared->editions, wanted);
    CBR_FOR_EACH (const cbr_candidate, other, state->lookup.inventory.candidates[library]) {
        bool other_major =
            wanted && ((other->cuda_major && other->cuda_major != wanted->cuda_major) ||
                       other->version.part[0] != cbr_version_parse(wanted->suffix, NULL).part[0]);
        if (other->renamed || other->flaw.code == CUBRIDGE_STUB_LIBRARY)
            continue;
        if (other_major && !other->flaw.code &&
            cbr_parse_library_name(name).library != CBR_NO_LIBRARY) {
            shared->is.code = CUBRIDGE_WRONG_MAJOR;
            shared->has_namesake |= cbr_equal(other->soname, name);
            cbr_list_add_once(arena, &shared->majors_found, major_text(arena, other, wanted));
        }
        const char *version =
            other->version.count >= 2
                ? cbr_format(arena, " (%s)", cbr_version_text(arena, other->version))
                : "";
        cbr_list_add_once(arena, &shared->details,
                          other->flaw.code ? cbr_format(arena, "found  %s, which %s", other->path,
                                                        other->flaw.reason)
                                           : cbr_format(arena, "found  %s%s in %s", other->soname,
                                                        version, other->folder->path));
    }
}

static cause *cause_for(exam *state, cbr_list *causes, subject *item, const problem *found,
                        const char *key)
{
    CBR_FOR_EACH (cause, known, *causes) {
        if (cbr_equal(known->key, key)) {
            known->is.severity =
                found->severity > known->is.severity ? found->severity : known->is.severity;
            return known;
        }
    }
    cause *added = NEW(state->arena, cause);
    *added = (cause){key, item, *found, .repairable = true};
    cbr_list_add(state->arena, causes, added);
    return added;
}

static void add_to_causes(cbr_list *causes, subject *item, problem found)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    const char *spare =
        found.absent || found.severity == CUBRIDGE_ERROR ? spare_path(item, &found) : NULL;
    /* A file that ld.so passes over is the cause, unless it is just another processor's. */
    if (found.absent && *found.message &&
        !(found.code == CUBRIDGE_WRONG_ARCHITECTURE && (spare || found.library == CBR_DRIVER)))
        found.absent = NULL;
    if (found.absent) {
        found.code = spare ? CUBRIDGE_NOT_ON_PATH : CUBRIDGE_LIBRARY_MISSING;
        found.fix = NULL;
    }
    if (found.absent && !spare)
        explain_absence(item, &found);

    bool by_folder = found.code == CUBRIDGE_SONAME_MISMATCH || found.code == CUBRIDGE_STUB_LIBRARY;
    const char *place =
        found.absent
            ? cbr_format(arena, "%d %d",
                         found.library < CBR_DRIVER ? item->now.cuda_major : -(int)found.library,
                         found.severity)
        : by_folder ? cbr_folder_of(arena, found.path)
        : found.code == CUBRIDGE_LIBRARY_MISSING || found.library == CBR_DRIVER ? found.message
                                                                                : found.path;
    cause *shared =
        cause_for(state, causes, item, &found,
                  cbr_format(arena, "%d %d %s", found.code, found.absent != NULL, place));
    cbr_list_add_once(arena, &shared->subjects, cbr_base_name(item->path));
    shared->repairable &= item->repairable;
    if (found.absent)
        cbr_list_add_once(arena, &shared->names, found.absent);
    if (by_folder && !cbr_equal(found.path, shared->is.path))
        cbr_list_add_once(arena, &shared->details, cbr_format(arena, "also   %s", found.path));
    if (spare && !cbr_equal(cbr_real_path(arena, spare), cbr_real_path(arena, found.path))) {
        cbr_list_add_once(arena, &shared->details,
                          cbr_format(arena, "%s%s", found.absent ? "found  " : "good   ", spare));
        cbr_list_add_once(arena, &shared->folders, cbr_folder_of(arena, spare));
    } else if (found.library < CBR_DRIVER && found.severity > CUBRIDGE_NOTE && found.absent) {
        add_other_copies(state, shared, found.library, found.absent);
    } else if (found.library < CBR_DRIVER &&
               (!found.fix || found.code == CUBRIDGE_SONAME_MISMATCH) &&
               edition_wanted(item, found.library)) {
        cbr_list_add(arena, &shared->editions, edition_wanted(item, found.library));
    }
}

/* The order in which a user meets them: ld.so's faults, then the driver's, then the GPU's. */
static int stage_of(const cause *shared)
{
    cubridge_status code = shared->is.code;
    if (code == CUBRIDGE_GPU_UNSUPPORTED || code == CUBRIDGE_PTX_TOO_NEW)
        return 4;
    if (shared->is.library == CBR_DRIVER)
        return 3;
    if (code == CUBRIDGE_NOT_ON_PATH)
        return 2;
    return shared->is.library == CBR_NO_LIBRARY && shared->is.absent;
}

static void report_libraries(const subject *item)
{
    cbr_arena *arena = item->exam->arena;
    CBR_FOR_EACH (const loaded, object, item->now.process.objects) {
        const cbr_candidate *candidate = binary_candidate(object->file);
        const driver_answer *answer = map_get(&item->exam->drivers, object->file->real_path);
        cbr_version version = answer && answer->facts.version
                                  ? cbr_version_from_cuda(answer->facts.version)
                              : candidate ? candidate->version
                                          : (cbr_version){0};
        if (candidate)
            cbr_report_add_candidate(
                item->exam->run->report,
                (cubridge_candidate){cbr_libraries[candidate->library].name,
                                     object->file->elf.soname, shown_path(object),
                                     version.count >= 2 ? cbr_version_text(arena, version) : "",
                                     object->found_by, "", CUBRIDGE_OK, candidate->cuda_major, true,
                                     candidate->verified || answer});
    }
}

void report_verdict(exam *state)
{
    enum { STAGES = 5 };
    cbr_list causes = {0};
    CBR_FOR_EACH (subject, item, state->subjects) {
        if (item->set_aside)
            continue;
        report_libraries(item);
        CBR_FOR_EACH (const problem, found, item->now.problems)
            add_to_causes(&causes, item, *found);
    }
    for (int stage = 0; stage < STAGES; stage++)
        CBR_FOR_EACH (const cause, shared, causes)
            if (stage_of(shared) == stage)
                cbr_report_add(state->run->report,
                               (cubridge_diagnostic){shared->is.code, shared->is.severity,
                                                     shared->is.library == CBR_NO_LIBRARY
                                                         ? ""
                                                         : cbr_libraries[shared->is.library].name,
                                                     shared->is.path, message_of(shared),
                                                     fix_of(shared)});
}
