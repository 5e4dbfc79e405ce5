/* Profiles this machine, with the same eyes as a check. */
#include "probes/profile/profile.h"

#include "probes/binary/static_runtime.h"

#include <gnu/libc-version.h>
#include <limits.h>
#include <unistd.h>

typedef struct taker {
    exam *state;
    profile *machine;
    ldso_process bare, with_path; /* neither has a run path; the second has LD_LIBRARY_PATH */
    string_map by_real_path;
    cbr_distinct paths, names;
} taker;

static void add_path(taker *take, profiled_library *library, const char *path)
{
    if (cbr_distinct_add(take->state->arena, &take->paths, path) && !cbr_equal(path, library->path))
        cbr_list_add(take->state->arena, &library->links, path);
}

/* A stub is kept for the harm that it can do, for which its name is enough. */
static profiled_library *new_library(exam *state, binary *file)
{
    profiled_library *library = NEW(state->arena, profiled_library);
    library->path = file->real_path;
    library->names = is_nvidia_library(file->elf.soname) && is_stub(state, file)
                         ? (sketch){.soname = file->elf.soname, .is_stub = true}
                         : sketch_of(file);
    return library;
}

/* False for a file that no program could load. */
static bool add_library(taker *take, const char *path)
{
    exam *state = take->state;
    cbr_arena *arena = state->arena;
    binary *file = binary_at(&state->ldso.files, path);
    if (path[0] != '/' || file->status || !file->elf.soname || binary_is_stand_in(file) ||
        ldso_judge_mount(&state->ldso, path).code)
        return false;
    profiled_library *library = map_get(&take->by_real_path, file->real_path);
    if (!library) {
        map_put(arena, &take->by_real_path, file->real_path, library = new_library(state, file));
        cbr_list_add(arena, &take->machine->libraries, library);
    }
    add_path(take, library, in_real_folder(arena, path));
    if (!is_in_system_folder(state, path))
        add_path(take, library, path);
    return true;
}

/* The library path that a profile happens to be taken with only serves where all else fails. */
static void add_name(taker *take, const char *name)
{
    cbr_arena *arena = take->state->arena;
    ldso_fault where;
    if (!cbr_distinct_add(arena, &take->names, name))
        return;
    bool found = ldso_search(&take->bare, NULL, name, &where) ||
                 (is_profiled(name) && ldso_search(&take->with_path, NULL, name, &where));
    if (!found || (is_profiled(name) && !add_library(take, where.path)))
        return;
    profiled_name *listed = NEW(arena, profiled_name);
    *listed =
        (profiled_name){.name = name, .found = {.path = where.path, .found_by = where.found_by}};
    cbr_list_add(arena, &take->machine->names, listed);
}

/* A user's own environment lies on the shared filesystem, where a check reads it as it is then. */
static void add_folder(taker *take, const char *folder)
{
    cbr_arena *arena = take->state->arena;
    bool is_users = site_around(take->state, folder) || environment_around(arena, folder);
    cbr_list names = cbr_list_folder(arena, folder, "*.so*", NULL);
    CBR_FOR_EACH (const char, name, names) {
        add_name(take, name);
        if (!is_users && is_profiled(name))
            add_library(take, cbr_path(arena, folder, name));
    }
}

static void add_libraries(taker *take)
{
    exam *state = take->state;
    const ldso_rules *rules = ldso_rules_of(&take->bare);
    cbr_list in_system = list_system_folders(state, &take->machine->links);
    CBR_FOR_EACH (const char, path, in_system) {
        if (is_profiled(cbr_base_name(path)))
            add_library(take, path);
        else
            cbr_list_add(state->arena, &take->machine->others, path);
    }
    cbr_list cached = cbr_ldcache_read(state->arena, rules->cache_path);
    CBR_FOR_EACH (const cbr_cache_entry, entry, cached)
        add_name(take, entry->name);
    CBR_FOR_EACH (const char, folder, rules->ldso->default_folders)
        add_folder(take, folder);
    cbr_list on_path = cbr_split(state->arena, take->with_path.environment.library_path, ":;");
    CBR_FOR_EACH (const char, folder, on_path)
        add_folder(take, folder);
    take_stock(state);
    CBR_FOR_EACH (const cbr_folder, folder, state->spares.folders)
        add_folder(take, folder->path);
    CBR_FOR_EACH (const cbr_candidate, driver, *cbr_survey_drivers(&state->survey))
        add_library(take, driver->path);
}

static void add_interpreter(taker *take)
{
    const interpreter *ldso = ldso_rules_of(&take->bare)->ldso;
    add_library(take, ldso->file->path);
    take->machine->ldso = *ldso;
    take->machine->ldso.path = ldso->file->real_path;
    take->machine->glibc =
        ldso->release.count ? ldso->release : cbr_version_parse(gnu_get_libc_version(), NULL);
}

/* The profile's driver is the one that ld.so takes if that starts, and else the loader's choice. */
static void add_driver(taker *take)
{
    exam *state = take->state;
    profile *machine = take->machine;
    ldso_fault where;
    binary *file = ldso_search(&take->bare, NULL, "libcuda.so.1", &where);
    const cbr_candidate *driver = file ? binary_candidate(file) : NULL;
    if (!driver || driver->flaw.code ||
        ask_driver(state->driver_probe, driver->real_path)->failure.code)
        driver = choose_spare_driver(state);
    if (!driver) {
        machine->driver.failure = cbr_survey_no_driver(&state->survey);
        return;
    }
    machine->driver = *ask_driver(state->driver_probe, driver->real_path);
    machine->driver_path = driver->real_path;
    machine->driver_release = cbr_driver_release(driver);
}

static void start_other_drivers(exam *state, const profile *machine)
{
    CBR_FOR_EACH (profiled_library, library, machine->libraries)
        if (cbr_equal(library->names.soname, "libcuda.so.1") && !library->names.is_stub &&
            !cbr_equal(library->path, machine->driver_path))
            library->started = ask_driver(state->driver_probe, library->path);
}

static binary *file_of(exam *state, const profiled_library *library)
{
    return binary_at(&state->ldso.files, library->path);
}

/* Each is asked as if it were the subject of a check, with what it would load. */
static void ask_for_versions(exam *state, const profile *machine)
{
    CBR_FOR_EACH (const profiled_library, library, machine->libraries) {
        if (binary_library(file_of(state, library)) >= CBR_DRIVER || library->names.is_stub)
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
                       .driver_path = "",
                       .kernel_release =
                           cbr_copy(state->arena, state->survey.machine->kernel_release)};
    taker take = {.state = state,
                  .machine = &machine,
                  .bare = {.machine = &state->ldso},
                  .with_path = {.machine = &state->ldso,
                                .environment = {.library_path = cbr_getenv("LD_LIBRARY_PATH")}}};
    add_interpreter(&take);
    add_libraries(&take);
    add_driver(&take);
    start_other_drivers(state, &machine);
    ask_for_versions(state, &machine);
    CBR_FOR_EACH (profiled_library, library, machine.libraries)
        if (is_nvidia_library(library->names.soname) && !comes_with_driver(library->names.soname))
            describe(state, library);
    return machine;
}
