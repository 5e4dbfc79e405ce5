/* From the subjects' problems to diagnostics: each cause once, the root cause first. */
#include "exam.h"

#include "fixes.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

/* Problems with one key share one cause. */
typedef struct cause {
    const char *key;
    subject *first;
    problem is;
    cbr_list subjects, names, details, editions, folders, majors_found;
    bool repairable;
    bool has_namesake; /* another major's copy has the very soname that is needed */
} cause;

static void add_new(cbr_arena *arena, cbr_list *strings, const char *text)
{
    if (!cbr_list_has(strings, text))
        cbr_list_add(arena, strings, text);
}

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
            add_new(arena, &shared->majors_found, major_text(arena, other, wanted));
        }
        const char *version =
            other->version.count >= 2
                ? cbr_format(arena, " (%s)", cbr_version_text(arena, other->version))
                : "";
        add_new(arena, &shared->details,
                other->flaw.code
                    ? cbr_format(arena, "found  %s, which %s", other->path, other->flaw.reason)
                    : cbr_format(arena, "found  %s%s in %s", other->soname, version,
                                 other->folder->path));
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
    add_new(arena, &shared->subjects, cbr_base_name(item->path));
    shared->repairable &= item->repairable;
    if (found.absent)
        add_new(arena, &shared->names, found.absent);
    if (by_folder && !cbr_equal(found.path, shared->is.path))
        add_new(arena, &shared->details, cbr_format(arena, "also   %s", found.path));
    if (spare && !cbr_equal(cbr_real_path(arena, spare), cbr_real_path(arena, found.path))) {
        add_new(arena, &shared->details,
                cbr_format(arena, "%s%s", found.absent ? "found  " : "good   ", spare));
        add_new(arena, &shared->folders, cbr_folder_of(arena, spare));
    } else if (found.library < CBR_DRIVER && found.severity > CUBRIDGE_NOTE && found.absent) {
        add_other_copies(state, shared, found.library, found.absent);
    } else if (found.library < CBR_DRIVER &&
               (!found.fix || found.code == CUBRIDGE_SONAME_MISMATCH) &&
               edition_wanted(item, found.library)) {
        cbr_list_add(arena, &shared->editions, edition_wanted(item, found.library));
    }
}

static const char *run_line(const cause *shared)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    if (binary_is_program(item->file))
        return cbr_format(arena, "cuprobe run -- %s", cbr_shell_word(arena, item->path));
    const char *target = item->site ? item->group : item->operand;
    return cbr_format(arena, "cuprobe run --for %s -- %s ...", cbr_shell_word(arena, target),
                      item->site ? "python" : "PROGRAM");
}

/* pip must not install into whatever environment is active, if the subject lives in another. */
static const char *install_command(const cause *shared)
{
    exam *state = shared->first->exam;
    const char *own = environment_around(state->arena, shared->first->path);
    const char *active =
        cbr_getenv("VIRTUAL_ENV") ? cbr_getenv("VIRTUAL_ENV") : cbr_getenv("CONDA_PREFIX");
    bool elsewhere = own && !(active && cbr_equal(cbr_real_path(state->arena, active), own));
    if (elsewhere)
        return cbr_fix_install_apart(state->arena, &shared->editions);
    return cbr_fix_install(state->arena, &state->lookup.machine, &shared->editions,
                           shared->first->now.driver_version, state->lookup.inventory.candidates);
}

static const char *library_path_fix(cbr_arena *arena, const cause *shared)
{
    bool by_other_name = false;
    CBR_FOR_EACH (const char, name, shared->names) {
        bool present = false;
        CBR_FOR_EACH (const char, folder, shared->folders)
            present |= cbr_exists(cbr_path(arena, folder, name));
        by_other_name |= !present;
    }
    if (by_other_name)
        return "";
    const char *fix =
        cbr_format(arena, "\nor put %s on the library path, before the program starts:\n%s",
                   shared->folders.count == 1 ? "the folder" : "the folders",
                   cbr_fix_library_path(arena, cbr_join(arena, &shared->folders, ":")));
    if (shared->folders.count == 1 && !environment_around(arena, shared->folders.items[0]) &&
        !strstr(shared->folders.items[0], "/nvidia/cu"))
        fix = cbr_format(
            arena, "%s\nor for every user, add it to a file in /etc/ld.so.conf.d and run ldconfig",
            fix);
    return preloading_is_opt_in(shared->first)
               ? cbr_format(arena, "%s\nor call %s.preload_dlls() first", fix,
                            cbr_base_name(shared->first->group))
               : fix;
}

/* Libraries outside the catalog. A few of NVIDIA's come as wheels whose names are known. */
static const char *foreign_fix(const cause *shared)
{
    static const char *const wheels[][2] = {
        {"libnvToolsExt.", "nvtx"}, {"libcupti.", "cuda-cupti"}, {"libcusparseLt.", "cusparselt"},
        {"libcufile.", "cufile"},   {"libnvjpeg.", "nvjpeg"},    {"libnpp", "npp"}};
    cbr_arena *arena = shared->first->exam->arena;
    int major = shared->first->now.cuda_major;
    cbr_list lines = {0};
    CBR_FOR_EACH (const char, name, shared->names) {
        const char *line =
            "install the packages that provide them, or put their folder on LD_LIBRARY_PATH";
        for (size_t i = 0; i < CBR_COUNT(wheels) && major && major < 13; i++)
            if (cbr_starts_with(name, wheels[i][0]))
                line = cbr_format(arena,
                                  "python3 -m pip install --target ~/" CBR_OWN_WHEELS
                                  "/cu%d-%s nvidia-%s-cu%d",
                                  major, wheels[i][1], wheels[i][1], major);
        add_new(arena, &lines, line);
    }
    return cbr_join(arena, &lines, "\n");
}

static const char *fix_of(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *own = shared->is.fix ? shared->is.fix : "";
    if (shared->is.severity == CUBRIDGE_NOTE)
        return own;
    if (shared->is.code == CUBRIDGE_NOT_ON_PATH)
        return cbr_format(arena, "%s%s", run_line(shared), library_path_fix(arena, shared));
    if (shared->repairable && shared->is.severity == CUBRIDGE_ERROR)
        return cbr_format(arena, "%s%s%s", run_line(shared), *own ? "\nor " : "", own);
    if (shared->is.absent && shared->is.library == CBR_NO_LIBRARY)
        return foreign_fix(shared);
    if (shared->editions.count == 0)
        return *own ? own : "install a newer release of that library";
    const char *fix = cbr_format(arena, "%s%s%s\nthen start your program with:\n%s", own,
                                 *own ? "\n" : "", install_command(shared), run_line(shared));
    if (shared->is.code != CUBRIDGE_WRONG_MAJOR || !shared->is.absent)
        return fix;
    return cbr_format(arena, "%s\nor install a build of it for %s", fix,
                      cbr_join(arena, &shared->majors_found, " and "));
}

static const char *who(cbr_arena *arena, const cause *shared)
{
    size_t others = shared->subjects.count - 1;
    const char *first = shared->subjects.items[0];
    return others ? cbr_format(arena, "%s (and %zu more)", first, others) : first;
}

/* Such as "CUDA 11 and cuDNN 8": the two majors vary apart, and a build wants one pair. */
static const char *built_for(cbr_arena *arena, const cause *shared)
{
    const cbr_edition *any = shared->editions.count ? shared->editions.items[0] : NULL;
    const char *text = any ? cbr_format(arena, "CUDA %d", any->cuda_major) : "another CUDA";
    CBR_FOR_EACH (const cbr_edition, edition, shared->editions)
        if (edition->library == CBR_CUDNN)
            return cbr_format(arena, "%s and cuDNN %s", text, edition->suffix);
    return text;
}

static const char *remark_on_names(cbr_arena *arena, const cause *shared)
{
    if (shared->is.code == CUBRIDGE_WRONG_MAJOR && !shared->has_namesake)
        return "\nnote   a link from one major's name to another's file will not work: the symbol "
               "versions differ";
    cbr_list on_path = cbr_split(arena, cbr_getenv("PATH"), ":");
    CBR_FOR_EACH (const char, folder, shared->folders)
        if (cbr_list_has(&on_path, folder))
            return cbr_format(arena, "\nnote   %s is on PATH, but PATH does not affect libraries",
                              folder);
    CBR_FOR_EACH (const char, name, shared->names) {
        if (cbr_ends_with(name, ".so"))
            return cbr_format(
                arena, "\nnote   %s is a development name, which run-time packages leave out",
                name);
        if (cbr_equal(name, "libcudart.so.11") || cbr_equal(name, "libnvrtc.so.11"))
            return cbr_format(
                arena, "\nnote   no release has %s; CUDA 11 adds a minor number to that name",
                name);
    }
    return shared->first->site && shared->folders.count
               ? "\nnote   setting LD_LIBRARY_PATH from inside Python comes too late"
               : "";
}

static const char *message_of(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *details = shared->details.count
                              ? cbr_format(arena, "\n%s", cbr_join(arena, &shared->details, "\n"))
                              : "";
    const char *names = cbr_join(arena, &shared->names, ", ");
    if (!shared->is.absent)
        return cbr_format(arena, "%s%s", shared->is.message, details);
    if (shared->is.severity == CUBRIDGE_NOTE)
        return cbr_format(arena, "%s may open %s at run time, which ld.so does not find%s",
                          who(arena, shared), names, details);
    const char *headline =
        cbr_format(arena, "%s needs libraries that are not installed", who(arena, shared));
    if (shared->is.library == CBR_NO_LIBRARY)
        headline =
            cbr_format(arena, "%s needs libraries that ld.so does not find", who(arena, shared));
    if (shared->is.code == CUBRIDGE_NOT_ON_PATH)
        headline =
            shared->is.library == CBR_DRIVER
                ? "the driver is installed where ld.so does not look"
                : cbr_format(arena,
                             "%s needs libraries that are installed where ld.so does not look",
                             who(arena, shared));
    if (shared->is.code == CUBRIDGE_WRONG_MAJOR)
        headline =
            cbr_format(arena, "%s is built for %s; this machine has %s", who(arena, shared),
                       built_for(arena, shared), cbr_join(arena, &shared->majors_found, " and "));
    return cbr_format(arena, "%s\nneeds  %s%s%s", headline, names, details,
                      remark_on_names(arena, shared));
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
