/* Profiles this machine, with the same eyes as a check. */
#include "probes/profile/profile.h"

#include "probes/binary/static_runtime.h"

#include <gnu/libc-version.h>
#include <limits.h>
#include <unistd.h>

typedef struct taker {
    exam *state;
    profile *machine;
    ldso_process process; /* that has no run path */
    string_map by_real_path;
    cbr_distinct paths, names;
} taker;

/* A user's own environment lies on the shared filesystem, where a check reads it as it is then. */
static bool is_users(exam *state, const char *folder)
{
    return site_around(state, folder) || environment_around(state->arena, folder);
}

static void add_folders_like(exam *state, cbr_distinct *folders, const char *pattern)
{
    cbr_arena *arena = state->arena;
    cbr_list found = cbr_expand(arena, cbr_system_path(arena, state->survey.machine, "/"), pattern);
    CBR_FOR_EACH (const char, folder, found)
        cbr_distinct_add(arena, folders, folder);
}

/* A run path may spell a toolkit's folder through any of its links, which the loader would try only
 * once. */
static cbr_list folders_to_list(taker *take)
{
    static const char *const toolkits[] = {"usr/local/cuda*", "opt/cuda*"};
    static const char *const below[] = {"lib*", "targets/*/lib", "extras/*/lib64", "nvvm/lib64"};
    exam *state = take->state;
    cbr_distinct folders = {0};
    take_stock(state);
    CBR_FOR_EACH (const cbr_folder, folder, state->spares.folders)
        if (!is_users(state, folder->path))
            cbr_distinct_add(state->arena, &folders, folder->path);
    CBR_FOR_EACH (const char, folder, ldso_rules_of(&take->process)->ldso->default_folders)
        cbr_distinct_add(state->arena, &folders, folder);
    for (size_t i = 0; i < CBR_COUNT(toolkits); i++)
        for (size_t j = 0; j < CBR_COUNT(below); j++)
            add_folders_like(state, &folders, cbr_path(state->arena, toolkits[i], below[j]));
    return folders.list;
}

static void add_path(taker *take, profiled_library *library, const char *path)
{
    if (cbr_distinct_add(take->state->arena, &take->paths, path) && !cbr_equal(path, library->path))
        cbr_list_add(take->state->arena, &library->links, path);
}

/* False for what could not serve a program. A toolkit's stub is among that. */
static bool add_library(taker *take, const char *path)
{
    exam *state = take->state;
    cbr_arena *arena = state->arena;
    binary *file = binary_at(&state->ldso.files, path);
    if (path[0] != '/' || !file->elf.soname || !is_good_copy(state, path, file->elf.soname))
        return false;
    profiled_library *library = map_get(&take->by_real_path, file->real_path);
    if (!library) {
        map_put(arena, &take->by_real_path, file->real_path,
                library = NEW(arena, profiled_library));
        *library = (profiled_library){.path = file->real_path, .names = sketch_of(file)};
        cbr_list_add(arena, &take->machine->libraries, library);
    }
    add_path(take, library, path);
    add_path(take, library, in_real_folder(arena, path));
    return true;
}

static void add_name(taker *take, const char *name)
{
    cbr_arena *arena = take->state->arena;
    ldso_fault where;
    if (!cbr_distinct_add(arena, &take->names, name) ||
        !ldso_search(&take->process, NULL, name, &where))
        return;
    if (!is_profiled(name)) {
        if (!cbr_equal(where.found_by, "LD_LIBRARY_PATH"))
            cbr_list_add(arena, &take->machine->others, name);
    } else if (add_library(take, where.path)) {
        profiled_name *listed = NEW(arena, profiled_name);
        *listed = (profiled_name){.name = name,
                                  .found = {.path = where.path, .found_by = where.found_by}};
        cbr_list_add(arena, &take->machine->names, listed);
    }
}

/* Only the driver that ld.so takes is started, so no other is described. */
static void add_folder(taker *take, const char *folder, bool names_alone)
{
    cbr_arena *arena = take->state->arena;
    cbr_list names = cbr_list_folder(arena, folder, "*.so*", NULL);
    CBR_FOR_EACH (const char, name, names) {
        const char *path = cbr_path(arena, folder, name);
        add_name(take, name);
        if (!names_alone && is_profiled(name) &&
            (!comes_with_driver(name) || map_get(&take->by_real_path, cbr_real_path(arena, path))))
            add_library(take, path);
    }
}

static void add_libraries(taker *take)
{
    cbr_arena *arena = take->state->arena;
    cbr_list cached = cbr_ldcache_read(arena, ldso_rules_of(&take->process)->cache_path);
    cbr_list on_path = cbr_split(arena, take->process.environment.library_path, ":;");
    cbr_list folders = folders_to_list(take);
    CBR_FOR_EACH (const cbr_cache_entry, entry, cached)
        add_name(take, entry->name);
    CBR_FOR_EACH (const char, folder, on_path)
        add_folder(take, folder, true);
    CBR_FOR_EACH (const char, folder, folders)
        add_folder(take, folder, false);
}

static void add_interpreter(taker *take)
{
    const interpreter *ldso = ldso_rules_of(&take->process)->ldso;
    add_library(take, ldso->file->path);
    take->machine->ldso = *ldso;
    take->machine->ldso.path = ldso->file->path;
    take->machine->glibc =
        ldso->release.count ? ldso->release : cbr_version_parse(gnu_get_libc_version(), NULL);
}

static void add_driver(taker *take)
{
    exam *state = take->state;
    profile *machine = take->machine;
    ldso_fault where;
    binary *file = ldso_search(&take->process, NULL, "libcuda.so.1", &where);
    const cbr_candidate *driver = file ? binary_candidate(file) : NULL;
    if (driver && !driver->flaw.code) {
        machine->driver = *ask_driver(state->driver_probe, file->real_path);
        machine->driver_release = cbr_driver_release(driver);
    } else if (where.path || choose_spare_driver(state)) {
        machine->driver.failure = (cubridge_diagnostic){
            .code = where.path ? CUBRIDGE_DRIVER_MISSING : CUBRIDGE_NOT_ON_PATH,
            .message = "ld.so finds no usable libcuda.so.1",
            .fix = "ask that machine why:\ncuprobe doctor"};
    } else {
        machine->driver.failure = cbr_survey_no_driver(&state->survey);
    }
}

static binary *file_of(exam *state, const profiled_library *library)
{
    return binary_at(&state->ldso.files, library->path);
}

/* Each is asked as if it were the subject of a check, with what it would load. */
static void ask_for_versions(exam *state, const profile *machine)
{
    CBR_FOR_EACH (const profiled_library, library, machine->libraries) {
        if (binary_library(file_of(state, library)) >= CBR_DRIVER)
            continue;
        subject *item = lone_subject(state, library->path);
        trial_link(item, NULL, &item->now);
        cbr_list_add(state->arena, &state->subjects, item);
    }
    ask_libraries(state);
}

static void describe(exam *state, profiled_library *library)
{
    binary *file = file_of(state, library);
    const cbr_candidate *candidate = binary_any_candidate(file);
    if (candidate) {
        library->version = candidate->version;
        library->cuda_major = candidate->cuda_major;
        library->verified = candidate->verified;
    }
    library->gpu_code = *binary_gpu_code(file);
    library->architectures = file->architectures;
    library->runtime = static_runtime_of(&(loaded){.file = file});
    CBR_FOR_EACH (const char, name, binary_names(file)->all)
        if (is_nvidia_library(name))
            cbr_list_add(state->arena, &library->opens, name);
}

profile take_profile(exam *state)
{
    char host[HOST_NAME_MAX + 1] = {0};
    gethostname(host, sizeof host - 1);
    profile machine = {.name = cbr_copy(state->arena, *host ? host : "unnamed"),
                       .processor = CBR_PROCESSOR,
                       .wsl = state->survey.machine->wsl,
                       .driver_release = "",
                       .kernel_release =
                           cbr_copy(state->arena, state->survey.machine->kernel_release)};
    taker take = {.state = state,
                  .machine = &machine,
                  .process = {.machine = &state->ldso,
                              .environment = {.library_path = cbr_getenv("LD_LIBRARY_PATH")}}};
    add_interpreter(&take);
    add_libraries(&take);
    add_driver(&take);
    ask_for_versions(state, &machine);
    CBR_FOR_EACH (profiled_library, library, machine.libraries)
        if (is_nvidia_library(library->names.soname) && !comes_with_driver(library->names.soname))
            describe(state, library);
    return machine;
}
