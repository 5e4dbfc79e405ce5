/* Which fix a cause gets. One that leads to an error that can be foreseen does not come first. */
#include "probes/check/verdict/cause.h"

#include <string.h>

static const char *library_path_fix(cbr_arena *arena, const cause *shared)
{
    bool by_other_name = false;
    CBR_FOR_EACH (const char, name, shared->names.list) {
        bool present = false;
        CBR_FOR_EACH (const char, folder, shared->folders.list)
            present |= cbr_exists(cbr_path(arena, folder, name));
        by_other_name |= !present;
    }
    if (by_other_name)
        return "";
    const char *fix =
        cbr_format(arena, "\nor put %s on the library path, before the program starts:\n%s",
                   shared->folders.list.count == 1 ? "the folder" : "the folders",
                   cbr_fix_library_paths(arena, &shared->folders.list));
    if (shared->folders.list.count == 1 &&
        !environment_around(arena, shared->folders.list.items[0]) &&
        !strstr(shared->folders.list.items[0], "/nvidia/cu") &&
        suits_ld_so_conf(shared->folders.list.items[0]))
        fix = cbr_format(
            arena, "%s\nor for every user, add it to a file in /etc/ld.so.conf.d and run ldconfig",
            fix);
    return preloading_is_opt_in(shared->first)
               ? cbr_format(arena, "%s\nor call %s.preload_dlls() first", fix,
                            cbr_base_name(shared->first->group))
               : fix;
}

static const char *either(cbr_arena *arena, const char *first, const char *second)
{
    if (!first || !*first)
        return second ? second : "";
    return second && *second ? cbr_format(arena, "%s\nor %s", first, second) : first;
}

static const char *not_on_path_fix(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *fix =
        cbr_format(arena, "%s%s", run_line(shared, ""), library_path_fix(arena, shared));
    return either(arena, fix, shared->is.library == CBR_DRIVER ? NULL : modules_fix(shared));
}

/* Installing the libraries would only lead to the next error. */
static const char *other_build_fix(const cause *shared, cubridge_status obstacle, int cuda_major)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    cbr_question question = machine_of(item, &item->now);
    const char *build = older_build_fix(&question, cbr_base_name(item->group));
    build = build ? cbr_format(arena, "%s; CUDA %d cannot run here", build, cuda_major) : NULL;
    if (obstacle != CUBRIDGE_DRIVER_TOO_OLD)
        return build ? build : "use a newer GPU";
    const char *upgrade =
        cbr_fix_upgrade_driver(arena, cbr_survey_drivers(&item->exam->survey), cuda_major);
    return either(arena, build,
                  cbr_format(arena, "%s\nand then check again, for the libraries", upgrade));
}

/* A newer driver alone will not make a subject load whose libraries are missing too. */
static bool is_one_of_two_obstacles(const cause *shared)
{
    const trial *tried = &shared->first->now;
    if (shared->is.code != CUBRIDGE_DRIVER_TOO_OLD || shared->repairable ||
        !cbr_major_numbered(tried->cuda_major) || tried->driver_version / 1000 >= tried->cuda_major)
        return false;
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->absent && found->library < CBR_DRIVER && found->severity == CUBRIDGE_ERROR)
            return true;
    return false;
}

static const char *absence_fix(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *fix = shared->old_release      ? old_cuda_fix(shared)
                      : shared->editions.count ? editions_fix(shared)
                                               : foreign_fix(shared);
    fix = either(arena, spack_fix(shared), fix);
    if (shared->is.code != CUBRIDGE_WRONG_MAJOR || shared->old_release)
        return fix;
    return cbr_format(arena, "%s\nor install a build of it for %s", fix,
                      cbr_join(arena, &shared->majors_found, " and "));
}

/* The library is there, and a better copy of it is needed. */
static const char *replacement_fix(const cause *shared, const char *own)
{
    cbr_arena *arena = shared->first->exam->arena;
    if (shared->is.code == CUBRIDGE_PTX_TOO_NEW)
        return either(arena, editions_fix(shared), CBR_FIX_NEW_PTX);
    if (!*own)
        return editions_fix(shared);
    return cbr_format(arena, "%s\n%s", own, editions_fix(shared));
}

static const char *supported_fix(const cause *shared)
{
    exam *state = shared->first->exam;
    const char *own = shared->is.fix ? shared->is.fix : "";
    cubridge_status obstacle = obstacle_to(shared).code;
    if (shared->is.severity == CUBRIDGE_NOTE)
        return shared->stated_fix ? shared->stated_fix : own;
    if (obstacle)
        return other_build_fix(shared, obstacle,
                               ((const cbr_edition *)shared->editions.items[0])->cuda_major);
    if (is_one_of_two_obstacles(shared))
        return other_build_fix(shared, shared->is.code, shared->first->now.cuda_major);
    if (shared->stated_fix)
        return shared->stated_fix;
    if (shared->is.code == CUBRIDGE_NOT_ON_PATH)
        return not_on_path_fix(shared);
    if (shared->repairable && shared->is.severity == CUBRIDGE_ERROR)
        return either(state->arena, run_line(shared, ""), own);
    if (shared->editions.count && state->survey.pin_fix)
        return state->survey.pin_fix;
    if (shared->is.absent)
        return absence_fix(shared);
    if (shared->editions.count)
        return replacement_fix(shared, own);
    return *own ? own
                : "install the CUDA release that it was built for, or a build of it for a "
                  "current CUDA";
}

const char *fix_of(const cause *shared)
{
    const char *fix = supported_fix(shared);
    if (!shared->shim_repairs || shared->is.severity != CUBRIDGE_ERROR ||
        shared->is.library >= CBR_DRIVER || shared->is.code == CUBRIDGE_NOT_ON_PATH)
        return fix;
    return cbr_format(shared->first->exam->arena,
                      "%s\nor use cubridge's stand-ins, which NVIDIA does not support:\n%s", fix,
                      run_line(shared, " --shim"));
}
