/* A cause, as a message and a fix. */
#include "probes/check/verdict/cause.h"

#include <string.h>

static const char *run_line(const cause *shared, const char *options)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    if (binary_is_program(item->file))
        return cbr_format(arena, "cuprobe run%s -- %s", options, cbr_shell_word(arena, item->path));
    const char *target = item->site ? item->group : item->operand;
    return cbr_format(arena, "cuprobe run%s --for %s -- %s ...", options,
                      cbr_shell_word(arena, target), item->site ? "python" : "PROGRAM");
}

/* pip must not install into whatever environment is active, if the subject lives in another. */
static const char *install_command(const cause *shared)
{
    exam *state = shared->first->exam;
    const char *own = environment_around(state->arena, shared->first->path);
    const char *active = active_environment();
    bool elsewhere = own && !(active && cbr_equal(cbr_real_path(state->arena, active), own));
    if (elsewhere)
        return cbr_fix_install_apart(state->arena, &shared->editions);
    return cbr_fix_install(state->arena, state->survey.machine, &shared->editions,
                           shared->first->now.driver_version, state->spares.candidates);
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
    bool own_folders = cbr_major_numbered(major) && !cbr_major_numbered(major)->shares_wheel_folder;
    cbr_list lines = {0};
    CBR_FOR_EACH (const char, name, shared->names) {
        const char *line =
            "install the packages that provide them, or put their folder on LD_LIBRARY_PATH";
        for (size_t i = 0; i < CBR_COUNT(wheels) && own_folders; i++)
            if (cbr_starts_with(name, wheels[i][0]))
                line = cbr_format(arena,
                                  "python3 -m pip install --target ~/" CBR_OWN_WHEELS
                                  "/cu%d-%s nvidia-%s-cu%d",
                                  major, wheels[i][1], wheels[i][1], major);
        cbr_list_add_once(arena, &lines, line);
    }
    return cbr_join(arena, &lines, "\n");
}

static const char *supported_fix(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *own = shared->is.fix ? shared->is.fix : "";
    if (shared->is.severity == CUBRIDGE_NOTE)
        return own;
    if (shared->is.code == CUBRIDGE_NOT_ON_PATH)
        return cbr_format(arena, "%s%s", run_line(shared, ""), library_path_fix(arena, shared));
    if (shared->repairable && shared->is.severity == CUBRIDGE_ERROR)
        return cbr_format(arena, "%s%s%s", run_line(shared, ""), *own ? "\nor " : "", own);
    if (shared->is.absent && shared->is.library == CBR_NO_LIBRARY)
        return foreign_fix(shared);
    if (shared->editions.count == 0)
        return *own ? own
                    : "install the CUDA release that it was built for, or a build of it for a "
                      "current CUDA";
    if (shared->first->exam->survey.pin_fix)
        return shared->first->exam->survey.pin_fix;
    const char *fix = cbr_format(arena, "%s%s%s\nthen start your program with:\n%s", own,
                                 *own ? "\n" : "", install_command(shared), run_line(shared, ""));
    if (shared->is.code != CUBRIDGE_WRONG_MAJOR || !shared->is.absent)
        return fix;
    return cbr_format(arena, "%s\nor install a build of it for %s", fix,
                      cbr_join(arena, &shared->majors_found, " and "));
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

static const char *who(cbr_arena *arena, const cause *shared)
{
    size_t others = shared->subjects.count - 1;
    const char *first = shared->subjects.items[0];
    return others ? cbr_format(arena, "%s (and %zu more)", first, others) : first;
}

/* Returns words such as "CUDA 11 and cuDNN 8". The two majors vary apart, and a build wants one
 * pair. */
static const char *built_for(cbr_arena *arena, const cause *shared)
{
    const cbr_edition *any = shared->editions.count ? shared->editions.items[0] : NULL;
    const char *text = any ? cbr_format(arena, "CUDA %d", any->cuda_major) : "an older CUDA";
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

const char *message_of(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *details = cbr_further_lines(arena, &shared->details);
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
    return cbr_format(arena, "%s%s",
                      cbr_cause_of_absence(arena, headline, &shared->names, &shared->details),
                      remark_on_names(arena, shared));
}
