/* From the subjects' problems to diagnostics: each cause once, the root cause first. */
#include "probes/check/verdict/cause.h"

#include "probes/check/subjects/wheels/wheels.h"

#include <string.h>

static const char *spare_path(subject *item, const problem *found)
{
    cbr_arena *arena = item->exam->arena;
    const char *name = name_of(found);
    if (found->library == CBR_NO_LIBRARY || is_outside_catalog(name))
        return found->absent ? find_spare_file(item, name) : found->spare;
    const cbr_candidate *spare =
        found->library == CBR_DRIVER
            ? choose_spare_driver(item->exam)
            : choose_spares(item, major_for(item, name), CBR_BIT(found->library))
                  .chosen[found->library];
    if (!spare || !found->absent || cbr_parse_library_name(name).library != CBR_NO_LIBRARY)
        return spare ? spare->path : NULL;
    const char *part = cbr_path(arena, spare->real_folder, name);
    return cbr_exists(part) ? part : NULL;
}

static const char *stubs_remark(const subject *item)
{
    cbr_list folders = ldso_run_path(&item->now.process, item->now.root);
    CBR_FOR_EACH (const char, folder, folders)
        if (cbr_ends_with(folder, "/stubs"))
            return cbr_format(item->exam->arena,
                              "\nnote   the run path includes %s; do not create libcuda.so.1 "
                              "there, or the stub would win on the GPU nodes too",
                              folder);
    return "";
}

/* Where there is no driver, that is why its other libraries are missing. */
static bool lacks_whole_driver(subject *item, const problem *found)
{
    return cbr_parse_library_name(found->absent).library == CBR_DRIVER ||
           (found->library == CBR_DRIVER && !item->now.driver && !choose_spare_driver(item->exam));
}

/* A name does not resolve, and has no good copy anywhere. This looks for a cause behind that, and
 * leaves `absent` set if the answer is simply to install it. */
static void blame_something_else(subject *item, problem *found)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    const char *name = found->absent;
    const char *lost = NULL;
    const package *loser =
        found->library == CBR_DRIVER ? NULL : package_that_lost(item, cbr_base_name(name), &lost);
    cbr_verdict why = {CUBRIDGE_OK};
    const cbr_candidate *culprit = find_near_miss(item, name, &why);
    if (loser) {
        found->path = lost;
        found->message = cbr_format(arena,
                                    "package %s lists %s, which is gone\nnote   uninstalling "
                                    "another package that shared the file does that",
                                    loser->name, lost);
        found->fix = cbr_format(
            arena, "%s --force-reinstall --no-deps %s", package_command(state, loser, "install"),
            cbr_shell_word(arena, cbr_format(arena, "%s%s%s", loser->name,
                                             loser->conda ? "=" : "==", loser->version)));
    } else if (culprit) {
        bool of_file = culprit->flaw.code && why.code != CUBRIDGE_LIBRARY_MISSING;
        *found = (problem){
            .code = why.code,
            .severity = found->severity,
            .library = culprit->library,
            .path = culprit->path,
            .message = cbr_format(arena, "%s %s\nneeds  %s", culprit->path, why.reason, name),
            .fix = of_file ? cbr_fix_file(arena, why.code, culprit->path) : NULL};
    } else if (lacks_whole_driver(item, found)) {
        cubridge_diagnostic error = cbr_survey_no_driver(&state->survey);
        found->code = error.code;
        found->path = error.path;
        found->message = cbr_format(arena, "%s%s", error.message, stubs_remark(item));
        found->fix = error.fix;
    } else if (found->library == CBR_DRIVER) {
        found->message = cbr_format(arena, "the driver lacks %s, %s\nfor    %s", name,
                                    cbr_driver_part_purpose(name), found->path);
        found->fix = cbr_fix_driver_part(arena, state->survey.machine, name);
    } else {
        return;
    }
    found->absent = NULL;
}

/* Names another copy's major, as "CUDA 12" or "cuDNN 8". Returns NULL if it is the major that is
 * wanted. */
static const char *other_major(cbr_arena *arena, const cbr_candidate *other, const char *name,
                               int cuda_major)
{
    cbr_library_name wanted = cbr_parse_library_name(name);
    bool other_soname =
        *wanted.suffix && other->version.part[0] != cbr_version_parse(wanted.suffix, NULL).part[0];
    if (wanted.library == CBR_NO_LIBRARY ||
        (other->flaw.code && other->flaw.code != CUBRIDGE_WRONG_MAJOR))
        return NULL;
    if (other->cuda_major && other->cuda_major != cuda_major && (cuda_major || other_soname))
        return cbr_format(arena, "CUDA %d", other->cuda_major);
    return other_soname ? cbr_format(arena, "%s %d", cbr_libraries[other->library].title,
                                     other->version.part[0])
                        : NULL;
}

static void add_edition(subject *item, cause *shared, cbr_library_id library, const char *name)
{
    const cbr_edition *wanted = is_outside_catalog(name) || shared->old_release
                                    ? NULL
                                    : edition_wanted(item, major_for(item, name), library);
    CBR_FOR_EACH (const cbr_edition, known, shared->editions)
        if (known == wanted)
            return;
    if (wanted)
        cbr_list_add(item->exam->arena, &shared->editions, wanted);
}

static void add_other_copies(subject *item, cause *shared, cbr_library_id library, const char *name)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    if (!cbr_distinct_add(arena, &shared->sought,
                          cbr_format(arena, "%s %d", name, major_for(item, name))))
        return;
    CBR_FOR_EACH (const cbr_candidate, other, state->spares.candidates[library]) {
        const char *major =
            other_major(arena, other, name, is_outside_catalog(name) ? 0 : major_for(item, name));
        if (other->renamed || other->stand_in || other->flaw.code == CUBRIDGE_STUB_LIBRARY)
            continue;
        if (major) {
            shared->is.code = CUBRIDGE_WRONG_MAJOR;
            shared->has_namesake |= cbr_equal(other->soname, name);
            cbr_list_add_once(arena, &shared->majors_found, major);
        }
        cbr_mention mention = other->flaw.code && !major ? CBR_BY_FLAW : CBR_BY_VERSION;
        cbr_distinct_add(arena, &shared->details, cbr_found_line(arena, other, mention));
    }
}

/* An old toolkit shares some sonames with a later one, but its libraries are only had together. */
static bool lacks_old_release(const subject *item, const problem *found)
{
    return found->absent && found->library != CBR_DRIVER && is_nvidia_library(found->absent) &&
           old_release_of(item);
}

/* Problems that have one key are reported as one. */
static const char *key_of(subject *item, const problem *found)
{
    cbr_arena *arena = item->exam->arena;
    const char *place = found->path;
    if (lacks_old_release(item, found))
        place = cbr_format(arena, "old %d %d", old_release_of(item), found->severity);
    else if (found->absent)
        place = cbr_format(arena, "absent %d %d",
                           found->library < CBR_DRIVER ? major_for(item, found->absent)
                                                       : -(int)found->library,
                           found->severity);
    else if (found->code == CUBRIDGE_SONAME_MISMATCH || found->code == CUBRIDGE_STUB_LIBRARY)
        place = cbr_folder_of(arena, found->path);
    else if (found->library == CBR_DRIVER)
        place = found->message;
    else if (found->code == CUBRIDGE_PERMISSION_DENIED && found->fix)
        place = found->fix;
    else if (found->code == CUBRIDGE_GPU_UNSUPPORTED && found->library == CBR_NO_LIBRARY &&
             item->site)
        place = package_folder(arena, item->site, in_real_folder(arena, found->path));
    else if (found->library < CBR_DRIVER)
        place = cbr_real_path(arena, found->path);
    return cbr_format(arena, "%d %s", found->code, place);
}

typedef struct cause_table {
    cbr_list all;
    string_map by_key;
} cause_table;

static cause *cause_for(exam *state, cause_table *causes, subject *item, const problem *found,
                        const char *key)
{
    cause *known = map_get(&causes->by_key, key);
    if (known && found->severity > known->is.severity) {
        known->is = *found;
        known->first = item;
    }
    if (known)
        return known;
    cause *added = NEW(state->arena, cause);
    *added = (cause){.first = item, .is = *found, .repairable = true, .shim_repairs = true};
    cbr_list_add(state->arena, &causes->all, added);
    map_put(state->arena, &causes->by_key, key, added);
    return added;
}

/* Adds the folders of a set that would serve, and that lies where the subject's loader does not
 * look. */
static void add_set_out_of_reach(subject *item, cause *shared)
{
    exam *state = item->exam;
    cbr_set wanted = item->now.linked & CBR_TOOLKIT_LIBRARIES;
    cbr_choice set = choose_spares(item, cbr_only_member(item->now.linked_majors), wanted);
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        if (!set.chosen[id] || !(state->survey.majors & CBR_BIT(set.cuda_major)))
            continue;
        cbr_distinct_add(state->arena, &shared->folders, set.chosen[id]->folder->path);
        if (wanted & CBR_BIT(id))
            cbr_distinct_add(state->arena, &shared->details,
                             cbr_format(state->arena, "good   %s", set.chosen[id]->path));
    }
}

static void add_loaders_cause(cause_table *causes, subject *item, const problem *found)
{
    cbr_arena *arena = item->exam->arena;
    cause *shared = cause_for(item->exam, causes, item, found, found->message);
    cbr_distinct_add(arena, &shared->subjects, cbr_base_name(item->path));
    if (found->library < CBR_DRIVER && found->severity == CUBRIDGE_ERROR &&
        !item->exam->survey.pin_fix)
        add_set_out_of_reach(item, shared);
    shared->stated_fix =
        shared->folders.list.count
            ? cbr_format(arena, "%s\nor %s", cbr_fix_library_paths(arena, &shared->folders.list),
                         found->fix)
            : found->fix;
    shared->repairable = shared->shim_repairs = false;
}

static void add_to_causes(cause_table *causes, subject *item, problem found)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    const char *spare =
        found.absent || found.severity == CUBRIDGE_ERROR ? spare_path(item, &found) : NULL;
    /* A file that ld.so passes over is the cause, unless it is just another processor's. */
    if (found.absent && *found.message &&
        !(found.code == CUBRIDGE_WRONG_ARCHITECTURE && (spare || found.library == CBR_DRIVER)))
        found.absent = NULL;
    const char *stated_fix = found.absent && !*found.message ? found.fix : NULL;
    if (found.absent) {
        found.code = spare ? CUBRIDGE_NOT_ON_PATH : CUBRIDGE_LIBRARY_MISSING;
        found.fix = NULL;
    }
    const char *asked_for = found.absent;
    if (found.absent && !spare)
        blame_something_else(item, &found);

    cause *shared = cause_for(state, causes, item, &found, key_of(item, &found));
    cbr_distinct_add(arena, &shared->subjects, cbr_base_name(item->path));
    const placed_wheel *wheel = state->wheels.count > 1 ? wheel_holding(state, item->path) : NULL;
    if (wheel && found.library != CBR_DRIVER && found.severity > CUBRIDGE_NOTE)
        cbr_distinct_add(arena, &shared->details,
                         cbr_format(arena, "for    %s", wheel->given->file.zip.path));
    if (found.absent && !shared->stated_fix)
        shared->stated_fix = stated_fix;
    if (lacks_old_release(item, &found))
        shared->old_release = old_release_of(item);
    if (asked_for && found.code == CUBRIDGE_DRIVER_MISSING && !strstr(found.message, asked_for))
        cbr_distinct_add(arena, &shared->details, cbr_format(arena, "needs  %s too", asked_for));
    shared->repairable &= item->repairable;
    shared->shim_repairs &= item->shim_repairs;
    if (found.absent)
        cbr_distinct_add(arena, &shared->names, found.absent);
    else if (!cbr_equal(cbr_real_path(arena, found.path), cbr_real_path(arena, shared->is.path)) &&
             found.library != CBR_DRIVER)
        cbr_distinct_add(arena, &shared->details, cbr_format(arena, "also   %s", found.path));

    if (spare && !cbr_equal(cbr_real_path(arena, spare), cbr_real_path(arena, found.path))) {
        cbr_distinct_add(arena, &shared->details,
                         cbr_format(arena, "%s%s", found.absent ? "found  " : "good   ", spare));
        cbr_distinct_add(arena, &shared->folders, cbr_folder_of(arena, spare));
    } else if (found.library < CBR_DRIVER && found.severity > CUBRIDGE_NOTE) {
        if (found.absent || !found.fix || found.code == CUBRIDGE_SONAME_MISMATCH)
            add_edition(item, shared, found.library, name_of(&found));
        if (found.absent)
            add_other_copies(item, shared, found.library, found.absent);
    }
}

/* The order in which a user meets them: ld.so's faults, then the driver's, then the GPU's. But
 * libraries that could not run here anyway are not the root cause. */
static int stage_of(const cause *shared)
{
    cubridge_status code = shared->is.code;
    if (code == CUBRIDGE_GPU_UNSUPPORTED || code == CUBRIDGE_PTX_TOO_NEW)
        return 4;
    if (obstacle_to(shared).code)
        return 5;
    if (shared->is.library == CBR_DRIVER)
        return 3;
    if (code == CUBRIDGE_NOT_ON_PATH)
        return 2;
    const loaded *user = shared->is.user;
    bool opened_later =
        shared->is.absent && user && !cbr_list_has(&user->file->elf.needed, shared->is.absent);
    return opened_later || (shared->is.library == CBR_NO_LIBRARY && shared->is.absent);
}

static void report_libraries(const subject *item)
{
    cbr_arena *arena = item->exam->arena;
    CBR_FOR_EACH (const loaded, object, item->now.process.objects) {
        const cbr_candidate *candidate = binary_any_candidate(object->file);
        const driver_answer *answer =
            known_answer(item->exam->driver_probe, object->file->real_path);
        cbr_version version = answer && answer->facts.version
                                  ? cbr_version_from_cuda(answer->facts.version)
                              : candidate ? candidate->version
                                          : (cbr_version){0};
        const assumed_wheel *assumed = candidate ? assumed_holding(item->exam, object->path) : NULL;
        if (assumed && !is_pinned(assumed))
            version.count = 0;
        if (candidate)
            cbr_report_add_candidate(
                item->exam->report,
                (cubridge_candidate){.name = cbr_libraries[candidate->library].name,
                                     .soname = object->file->elf.soname,
                                     .path = shown_path(object),
                                     .version =
                                         version.count >= 2 ? cbr_version_text(arena, version) : "",
                                     .found_by = object->found_by,
                                     .reason = candidate->stand_in ? CBR_STAND_IN_REASON : "",
                                     .code = CUBRIDGE_OK,
                                     .cuda_major = candidate->cuda_major,
                                     .selected = true,
                                     .verified = candidate->verified || answer});
    }
}

static const char *with_its_names_whole(const cause *shared, const char *text)
{
    cbr_arena *arena = shared->first->exam->arena;
    const loaded *const objects[] = {shared->is.user, shared->is.provider};
    for (size_t i = 0; i < CBR_COUNT(objects); i++)
        text = cbr_names_on_one_line(arena, text, objects[i] ? objects[i]->path : NULL);
    CBR_FOR_EACH (const char, name, shared->names.list)
        text = cbr_names_on_one_line(arena, text, name);
    CBR_FOR_EACH (const char, folder, shared->folders.list)
        text = cbr_names_on_one_line(arena, text, folder);
    return cbr_names_on_one_line(arena, text, shared->first->path);
}

static void report_cause(const cause *shared)
{
    exam *state = shared->first->exam;
    const char *message = cbr_format(state->arena, "%s%s%s", message_of(shared),
                                     remark_on_wheels(shared), remark_on_ldso(shared));
    CBR_REPORT(state->report, .code = shared->is.code, .severity = shared->is.severity,
               .library = shared->is.library == CBR_NO_LIBRARY
                              ? ""
                              : cbr_libraries[shared->is.library].name,
               .path = shared->is.path, .message = with_its_names_whole(shared, message),
               .fix = fit_fix_to_ldso(
                   shared, with_its_names_whole(shared, fit_fix_to_wheel(shared, fix_of(shared)))));
}

void report_verdict(exam *state)
{
    enum { STAGES = 6 };
    cause_table causes = {0};
    CBR_FOR_EACH (subject, item, state->subjects) {
        if (item->set_aside)
            continue;
        report_libraries(item);
        CBR_FOR_EACH (const problem, found, item->now.problems)
            if (found->is_loaders)
                add_loaders_cause(&causes, item, found);
            else
                add_to_causes(&causes, item, *found);
    }
    for (int stage = 0; stage < STAGES; stage++)
        CBR_FOR_EACH (const cause, shared, causes.all)
            if (stage_of(shared) == stage)
                report_cause(shared);
}
