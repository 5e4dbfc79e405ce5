/* ld.so's bookkeeping: objects are loaded breadth first, and each only once. */
#include "probes/binary/ldso.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/binary/privileges.h"

#include <stdlib.h>
#include <string.h>

/* This machine's copy of a distribution's library stands for the other's, which suits the rest of
 * its own distribution. CUDA is no part of that. */
static bool is_of_borrowed_copy(ldso_process *process, const ldso_fault *fault)
{
    const elsewhere *there = process->machine->there;
    if (!there || !there->ldso || !ldso_is_in_default_folder(process, fault->user->path) ||
        !there->stays_here(there->context, fault->user->path))
        return false;
    if (fault->kind == LDSO_NOT_FOUND)
        return !there->has_own(fault->name);
    return !fault->provider || binary_library(fault->provider->file) == CBR_NO_LIBRARY;
}

void ldso_add_fault(ldso_process *process, ldso_fault fault)
{
    if (is_of_borrowed_copy(process, &fault))
        return;
    ldso_fault *kept = NEW(process->machine->arena, ldso_fault);
    *kept = fault;
    cbr_list_add(process->machine->arena, &process->faults, kept);
}

static void answer_to(ldso_process *process, const char *name, loaded *object)
{
    if (name && !map_get(&process->by_name, name))
        map_put(process->machine->arena, &process->by_name, name, object);
}

bool ldso_has_loaded(const ldso_process *process, const binary *file)
{
    const loaded *known = map_get(&process->by_file, file->real_path);
    return known && known->file == file;
}

static const char *rpath_of(const loaded *object)
{
    return object->file->elf.runpath ? NULL : object->file->elf.rpath;
}

/* In a long chain of libraries that lie together, each would search the same folders again. */
static bool adds_to_rpath(const ldso_process *process, const loaded *above, const loaded *object)
{
    if (!rpath_of(above) || !rpath_of(object) || above == process->program)
        return rpath_of(above) != NULL;
    cbr_arena *arena = process->machine->arena;
    return !cbr_equal(rpath_of(above), rpath_of(object)) ||
           !cbr_equal(cbr_folder_of(arena, above->path), cbr_folder_of(arena, object->path));
}

/* A file that is loaded already, under any name, is not loaded again. */
static loaded *add_object(ldso_process *process, loaded object)
{
    if (ldso_has_loaded(process, object.file)) {
        loaded *known = map_get(&process->by_file, object.file->real_path);
        answer_to(process, object.name, known);
        return known;
    }
    loaded *added = NEW(process->machine->arena, loaded);
    *added = object;
    added->first = object.loader ? object.loader->first : added;
    if (object.loader)
        added->next_rpath = adds_to_rpath(process, object.loader, added)
                                ? object.loader
                                : object.loader->next_rpath;
    map_put(process->machine->arena, &process->by_file, object.file->real_path, added);
    cbr_list_add(process->machine->arena, &process->objects, added);
    answer_to(process, object.name, added);
    answer_to(process, object.file->elf.soname, added);
    return added;
}

static loaded *take_from_host(ldso_process *process, loaded *user, const char *name,
                              const char *path, ldso_fault *fault)
{
    binary *file = binary_at(&process->machine->files, path);
    cbr_verdict verdict = file->status ? (cbr_verdict){file->status, file->elf.problem}
                                       : ldso_judge_mount(process->machine, path);
    if (verdict.code == CUBRIDGE_OK)
        return add_object(process, (loaded){.file = file,
                                            .name = name,
                                            .path = path,
                                            .found_by = "its package",
                                            .loader = user});
    *fault = (ldso_fault){.kind = LDSO_BAD_FILE,
                          .user = user,
                          .name = name,
                          .path = path,
                          .found_by = "its package",
                          .file = verdict};
    return NULL;
}

static loaded *resolve(ldso_process *process, loaded *user, const char *name, ldso_fault *fault)
{
    loaded *known = map_get(&process->by_name, name);
    if (known)
        return known;
    const loaded *of_host = process->started ? map_get(&process->started->by_name, name) : NULL;
    if (of_host)
        return add_object(process, (loaded){.file = of_host->file,
                                            .name = name,
                                            .path = of_host->path,
                                            .found_by = of_host->found_by,
                                            .loader = user});
    const loaded *earlier =
        process->has_loaded ? process->has_loaded(process->history, process, name) : NULL;
    if (earlier)
        return add_object(process, (loaded){.file = earlier->file,
                                            .name = name,
                                            .path = earlier->path,
                                            .found_by = cbr_starts_with(earlier->found_by, "LD_")
                                                            ? earlier->found_by
                                                            : "an earlier import",
                                            .loader = user});
    const char *path =
        process->host_preloads ? process->host_preloads(process->host, user, name) : NULL;
    if (path)
        return take_from_host(process, user, name, path, fault);
    binary *file = ldso_search(process, user, name, fault);
    if (file)
        return add_object(process, (loaded){.file = file,
                                            .name = name,
                                            .path = fault->path,
                                            .found_by = fault->found_by,
                                            .loader = user});
    if (fault->kind == LDSO_NOT_FOUND && process->host_supplies)
        path = process->host_supplies(process->host, user, name);
    return path ? take_from_host(process, user, name, path, fault) : NULL;
}

static void link_new_objects(ldso_process *process)
{
    while (process->linked < process->objects.count) {
        loaded *object = process->objects.items[process->linked++];
        if (object->linked)
            continue;
        object->linked = true;
        CBR_FOR_EACH (const char, name, object->file->elf.needed) {
            ldso_fault fault;
            if (!resolve(process, object, name, &fault))
                ldso_add_fault(process, fault);
        }
    }
}

/* ld.so complains of a preload that it cannot find, and goes on. */
static void add_preloads(ldso_process *process)
{
    cbr_arena *arena = process->machine->arena;
    const char *const lists[] = {
        process->privileges ? NULL : process->environment.preload,
        cbr_read_file(arena, ldso_rules_of(process)->ldso->preload_path, 1 << 16, NULL)};
    for (size_t i = 0; i < CBR_COUNT(lists); i++) {
        cbr_list names = cbr_split(arena, lists[i], " :\t\n");
        CBR_FOR_EACH (const char, name, names) {
            ldso_fault where;
            binary *file = map_get(&process->by_name, name)
                               ? NULL
                               : ldso_search(process, process->program, name, &where);
            if (file)
                add_object(process, (loaded){.file = file,
                                             .name = name,
                                             .path = where.path,
                                             .found_by = "LD_PRELOAD",
                                             .loader = process->program});
        }
    }
}

/* A host has brought its ld.so too, which need not be one that a search would find. */
static void add_interpreter(ldso_process *process)
{
    const interpreter *ldso = ldso_rules_of(process)->ldso;
    if (process->program && process->program->file->interpreter && !ldso->file->status)
        add_object(process, (loaded){.file = ldso->file,
                                     .name = ldso->path,
                                     .path = ldso->path,
                                     .found_by = "interpreter",
                                     .linked = true});
}

/* Nix and Guix put their glibc on each library's run path, which tells what its host will be. */
static const char *interpreter_on_run_path(const ldso_process *process, const loaded *library)
{
    cbr_arena *arena = process->machine->arena;
    cbr_list folders = ldso_run_path(process, library);
    CBR_FOR_EACH (const char, folder, folders) {
        const char *path = cbr_path(arena, folder, cbr_base_name(SYSTEM_INTERPRETER));
        if (folder[0] == '/' && cbr_exists(path))
            return path;
    }
    return NULL;
}

static loaded *link_subject(ldso_process *process, loaded subject)
{
    bool is_program = binary_is_program(subject.file);
    process->privileges = process->program ? privileges_of(process->program->path) : NULL;
    add_interpreter(process);
    if (is_program ? subject.file->interpreter != NULL : subject.file->elf.dynamic_count > 0)
        add_preloads(process);
    size_t preloaded = process->objects.count;
    loaded *added = add_object(process, subject);
    link_new_objects(process);
    CBR_FOR_EACH (loaded, object, process->objects)
        object->at_start = is_program || object_at < preloaded;
    return added;
}

/* The host's own faults are not the subject's, so it is linked apart. */
static void start_host(ldso_process *process, binary *host)
{
    ldso_process *started = process->started = NEW(process->machine->arena, ldso_process);
    loaded program = {.file = host, .name = host->path, .path = host->path, .found_by = "host"};
    *started = (ldso_process){.machine = process->machine, .environment = process->environment};
    process->program = started->program = add_object(started, program);
    link_subject(started, program);
}

loaded *ldso_start(ldso_process *process, binary *subject, const char *path, binary *host)
{
    loaded object = {.file = subject, .name = path, .path = path, .found_by = "command line"};
    if (binary_is_program(subject))
        process->program = add_object(process, object);
    else if (host)
        start_host(process, host);
    else
        process->interpreter = interpreter_on_run_path(process, &object);
    return link_subject(process, object);
}

loaded *ldso_open(ldso_process *process, loaded *user, const char *name, ldso_fault *fault)
{
    loaded *opened = resolve(process, user, name, fault);
    link_new_objects(process);
    return opened;
}

bool ldso_is_opened_later(const ldso_process *process, const loaded *object)
{
    if (process->started && ldso_has_loaded(process->started, object->file))
        return false;
    return !(process->program ? object : object->first)->at_start;
}

long ldso_tunable(const ldso_process *process, const char *name, long least, long most,
                  long otherwise)
{
    cbr_list settings = cbr_split(process->machine->arena,
                                  process->privileges ? NULL : cbr_getenv("GLIBC_TUNABLES"), ":");
    long result = otherwise;
    CBR_FOR_EACH (const char, setting, settings) {
        if (!cbr_starts_with(setting, name) || setting[strlen(name)] != '=')
            continue;
        long value = strtol(setting + strlen(name) + 1, NULL, 0);
        result = value >= least && value <= most ? value : result;
    }
    return result;
}
