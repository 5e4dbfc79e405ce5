#include "probes/check/exam.h"

#include <string.h>

const char *site_around(exam *state, const char *path)
{
    return site_packages_around(state->arena, &state->listed_for_sites, path);
}

const char *const gpu_frameworks[] = {"torch",       "tensorflow", "jax",    "cupy", "numba",
                                      "onnxruntime", "paddle",     "triton", NULL};

bool is_nvidia_library(const char *name)
{
    static const char *const starts[] = {
        "libcuda.",   "libnpp",     "libnvblas",   "libnvidia-", "libnvshmem",   "libnvToolsExt",
        "libnvcuvid", "libnvoptix", "libnvfatbin", "libnvcomp",  "libcustatevec"};
    /* A library's parts and its kin have names that begin as its own does. */
    for (cbr_library_id id = 0; id < CBR_DRIVER && cbr_starts_with(name, "lib"); id++)
        if (cbr_starts_with(name + strlen("lib"), cbr_libraries[id].name))
            return true;
    for (size_t i = 0; i < CBR_COUNT(starts); i++)
        if (cbr_starts_with(name, starts[i]))
            return true;
    return false;
}

cbr_library_id owner_of(const char *name)
{
    if (cbr_starts_with(name, "libcudnn_"))
        return CBR_CUDNN;
    if (cbr_starts_with(name, "libnvrtc-builtins."))
        return CBR_NVRTC;
    bool of_driver = cbr_starts_with(name, "libnvidia-") || cbr_starts_with(name, "libnvcuvid.") ||
                     cbr_starts_with(name, "libnvoptix.");
    return of_driver ? CBR_DRIVER : cbr_parse_library_name(name).library;
}

bool is_nvidia_object(const loaded *object)
{
    return is_nvidia_library(object->file->elf.soname ? object->file->elf.soname
                                                      : cbr_base_name(object->path));
}

bool is_outside_catalog(const char *soname)
{
    cbr_library_name name = cbr_parse_library_name(soname);
    if (name.library == CBR_NO_LIBRARY)
        return owner_of(soname) == CBR_NO_LIBRARY;
    return name.library != CBR_DRIVER && *name.suffix && !cbr_majors_of_name(name);
}

const char *older_build_fix(const cbr_question *question, const char *name)
{
    int major = cbr_newest_usable_major(question);
    return major ? cbr_format(question->arena, "install a CUDA %d build of %s", major, name) : NULL;
}

const char *cudnn_8_soname(cbr_arena *arena)
{
    cbr_version eight = {.count = 1, .part = {8}};
    return cbr_edition_soname(arena, cbr_edition_within(CBR_CUDNN, 11, eight, eight));
}

const char *shown_path(const loaded *object)
{
    return cbr_starts_with(object->path, LDSO_PLANNED_FOLDER) ? object->file->real_path
                                                              : object->path;
}

const char *describe_object(cbr_arena *arena, const loaded *object)
{
    const cbr_candidate *candidate = binary_candidate(object->file);
    const char *version = "";
    if (candidate && candidate->stand_in)
        version = "a stand-in, ";
    else if (candidate && candidate->version.count >= 2)
        version =
            cbr_format(arena, "%s, ",
                       candidate->release.count ? cbr_driver_release(candidate)
                                                : cbr_version_text(arena, candidate->version));
    return cbr_format(arena, "%s (%sthrough %s)", shown_path(object), version, object->found_by);
}

bool is_blamed(const trial *tried, const char *path)
{
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->severity == CUBRIDGE_ERROR && !found->absent && cbr_equal(found->path, path))
            return true;
    return false;
}

const char *shadowing_fix(cbr_arena *arena, const loaded *object)
{
    if (cbr_equal(object->found_by, "LD_PRELOAD"))
        return cbr_format(arena, "take %s off LD_PRELOAD", cbr_shell_word(arena, object->name));
    if (cbr_equal(object->found_by, "LD_LIBRARY_PATH"))
        return cbr_format(arena, "take %s off LD_LIBRARY_PATH",
                          cbr_shell_word(arena, cbr_folder_of(arena, object->path)));
    return NULL;
}

const char *preload_fix(cbr_arena *arena, const char *advice, const char *path)
{
    cbr_list files = {0};
    cbr_list_add(arena, &files, path);
    return cbr_format(arena, "%s:\n%s", advice, cbr_fix_preloads(arena, &files));
}

bool is_system_runtime(const char *name)
{
    static const char *const starts[] = {"libc.so",     "libm.so",    "libstdc++.so",
                                         "libgcc_s.so", "libgomp.so", "libpthread.so",
                                         "libdl.so",    "librt.so",   "ld-linux"};
    for (size_t i = 0; i < CBR_COUNT(starts); i++)
        if (cbr_starts_with(name, starts[i]))
            return true;
    return false;
}

bool is_system_object(const loaded *object)
{
    return cbr_equal(object->found_by, "ld.so.cache") ||
           cbr_equal(object->found_by, "default folder") ||
           cbr_equal(object->found_by, "interpreter") || cbr_equal(object->found_by, "LD_PRELOAD");
}

void add_use(const subject *item, trial *tried, use wanted)
{
    if (cbr_list_has(&wanted.user->uses, wanted.name))
        return;
    cbr_list_add(item->exam->arena, &wanted.user->uses, wanted.name);
    use *kept = NEW(item->exam->arena, use);
    *kept = wanted;
    cbr_list_add(item->exam->arena, &tried->uses, kept);
}

void add_problem(const subject *item, trial *tried, problem found)
{
    problem *kept = NEW(item->exam->arena, problem);
    *kept = found;
    cbr_list_add(item->exam->arena, &tried->problems, kept);
}

void doubt_errors(trial *tried, size_t from)
{
    CBR_FOR_EACH (problem, found, tried->problems)
        if (found_at >= from && found->severity == CUBRIDGE_ERROR)
            found->severity = CUBRIDGE_WARNING;
}

void add_driver_problem(subject *item, trial *tried, cubridge_status code, const char *message,
                        const char *fix)
{
    cbr_arena *arena = item->exam->arena;
    ADD_PROBLEM(item, tried, .code = code, .severity = CUBRIDGE_ERROR, .library = CBR_DRIVER,
                .path = shown_path(tried->driver),
                .message = cbr_format(arena, "%s\ndriver %s", message,
                                      describe_object(arena, tried->driver)),
                .fix = fix);
}

bool has_error(const trial *tried)
{
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->severity == CUBRIDGE_ERROR)
            return true;
    return false;
}

void add_link_problem(const subject *item, trial *tried, const ldso_fault *fault,
                      cubridge_severity severity)
{
    cbr_arena *arena = item->exam->arena;
    problem found = {.code = CUBRIDGE_LIBRARY_MISSING,
                     .severity = severity,
                     .library = owner_of(cbr_base_name(fault->name)),
                     .path = shown_path(fault->user),
                     .user = fault->user,
                     .message = "",
                     .absent = fault->kind == LDSO_NOT_FOUND ? fault->name : NULL};
    if (fault->path) {
        found.code = fault->file.code;
        found.path = fault->path;
        const char *way =
            cbr_format(arena, "%s, for %s", fault->found_by, cbr_base_name(fault->user->path));
        found.message = cbr_cause_of_file(arena, fault->path, fault->file.reason, way);
        found.fix = cbr_fix_library_file(arena, item->exam->survey.machine, found.library,
                                         found.code, fault->path);
    }
    add_problem(item, tried, found);
}

bool is_in_use(const trial *tried, cbr_set libraries)
{
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (libraries & CBR_BIT(wanted->library))
            return true;
    return false;
}

const char *name_of(const problem *found)
{
    return cbr_base_name(found->absent ? found->absent : found->path);
}

loaded *open_by_name(subject *item, trial *tried, loaded *user, const char *name,
                     cubridge_severity if_absent)
{
    ldso_fault fault;
    loaded *object = ldso_open(&tried->process, user, name, &fault);
    cbr_library_id library = cbr_parse_library_name(name).library;
    tried->uses_cuda |= if_absent > CUBRIDGE_NOTE;
    if (library != CBR_NO_LIBRARY && (object || if_absent > CUBRIDGE_NOTE))
        add_use(
            item, tried,
            (use){
                .library = library, .name = name, .user = user, .object = object, .by_name = true});
    /* Where CUDA is in use, judge_driver() asks for the driver and explains its absence. */
    if (!object && (library != CBR_DRIVER ||
                    (!tried->uses_cuda && !item->site && item->exam->inquiry != ASK_NO_DRIVER)))
        add_link_problem(item, tried, &fault, if_absent);
    return object;
}

cbr_question machine_of(const subject *item, const trial *tried)
{
    return (cbr_question){
        .arena = item->exam->arena, .driver_version = tried->driver_version, .gpus = tried->gpus};
}

bool machine_runs_major(const subject *item, int cuda_major)
{
    cbr_question machine = machine_of(item, &item->now);
    return cbr_major_numbered(cuda_major) && !cbr_judge_major(&machine, cuda_major).code;
}
