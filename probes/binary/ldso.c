/* ld.so's bookkeeping: breadth-first loading, and the binding of versions and symbols. */
#include "probes/binary/ldso.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

static void add_fault(ldso_process *process, ldso_fault fault)
{
    ldso_fault *kept = NEW(process->machine->arena, ldso_fault);
    *kept = fault;
    cbr_list_add(process->machine->arena, &process->faults, kept);
}

static void answer_to(ldso_process *process, const char *name, loaded *object)
{
    if (name && !map_get(&process->by_name, name))
        map_put(process->machine->arena, &process->by_name, name, object);
}

/* A file that is loaded already, under any name, is not loaded again. */
static loaded *add_object(ldso_process *process, loaded object)
{
    CBR_FOR_EACH (loaded, known, process->objects) {
        if (known->file == object.file) {
            answer_to(process, object.name, known);
            return known;
        }
    }
    loaded *added = NEW(process->machine->arena, loaded);
    *added = object;
    cbr_list_add(process->machine->arena, &process->objects, added);
    answer_to(process, object.name, added);
    answer_to(process, object.file->elf.soname, added);
    return added;
}

static loaded *take_from_host(ldso_process *process, loaded *user, const char *name,
                              const char *path, ldso_fault *fault)
{
    binary *file = binary_at(&process->machine->files, path);
    if (file->status == CUBRIDGE_OK)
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
                          .file = {file->status, file->elf.problem}};
    return NULL;
}

static loaded *resolve(ldso_process *process, loaded *user, const char *name, ldso_fault *fault)
{
    loaded *known = map_get(&process->by_name, name);
    if (known)
        return known;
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
    CBR_FOR_EACH (loaded, object, process->objects) {
        if (object->linked)
            continue;
        object->linked = true;
        CBR_FOR_EACH (const char, name, object->file->elf.needed) {
            ldso_fault fault;
            if (!resolve(process, object, name, &fault))
                add_fault(process, fault);
        }
    }
}

/* ld.so complains of a preload that it cannot find, and goes on. */
static void add_preloads(ldso_process *process)
{
    cbr_arena *arena = process->machine->arena;
    const char *system_list = cbr_read_file(
        arena, cbr_system_path(arena, process->machine->machine, "/etc/ld.so.preload"), 1 << 16,
        NULL);
    const char *const lists[] = {process->environment.preload, system_list};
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

static void add_interpreter(ldso_process *process, loaded *program)
{
    const char *path = program->file->interpreter;
    binary *file = path ? binary_at(&process->machine->files, path) : NULL;
    if (file && file->status == CUBRIDGE_OK)
        add_object(process, (loaded){.file = file,
                                     .name = path,
                                     .path = path,
                                     .found_by = "interpreter",
                                     .linked = true});
    else if (file)
        add_fault(process, (ldso_fault){LDSO_NOT_FOUND, program, path});
}

loaded *ldso_start(ldso_process *process, binary *subject, const char *path, binary *host)
{
    loaded object = {.file = subject, .name = path, .path = path, .found_by = "command line"};
    if (binary_is_program(subject)) {
        process->program = add_object(process, object);
        add_interpreter(process, process->program);
    } else if (host) {
        process->program = NEW(process->machine->arena, loaded);
        *process->program = (loaded){host, host->path, host->path};
    }
    if (subject->elf.dynamic_count)
        add_preloads(process);
    loaded *started = add_object(process, object);
    link_new_objects(process);
    return started;
}

loaded *ldso_open(ldso_process *process, loaded *user, const char *name, ldso_fault *fault)
{
    loaded *opened = resolve(process, user, name, fault);
    link_new_objects(process);
    return opened;
}

/* A library with no versions at all only draws a warning. */
static bool lacks_version(const cbr_symbols *provider, const char *version)
{
    for (size_t i = 0; i < provider->version_count; i++)
        if (provider->versions[i].name && !provider->versions[i].file)
            return !cbr_symbols_define_version(provider, version);
    return false;
}

static void check_versions(ldso_process *process, loaded *user)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    for (size_t i = 0; i < symbols->version_count; i++) {
        const cbr_symbol_version *wanted = &symbols->versions[i];
        loaded *provider =
            wanted->file && !wanted->weak ? map_get(&process->by_name, wanted->file) : NULL;
        if (provider && lacks_version(binary_symbols(provider->file), wanted->name))
            add_fault(process, (ldso_fault){.kind = LDSO_NO_VERSION,
                                            .user = user,
                                            .name = wanted->name,
                                            .provider = provider});
    }
}

static bool is_defined(ldso_process *process, const cbr_import *import, loaded *likeliest)
{
    if (likeliest &&
        cbr_symbols_define(binary_symbols(likeliest->file), import->name, import->version))
        return true;
    CBR_FOR_EACH (loaded, object, process->objects)
        if (cbr_symbols_define(binary_symbols(object->file), import->name, import->version))
            return true;
    return false;
}

static bool has_fault(const ldso_process *process, const loaded *user, const loaded *provider)
{
    CBR_FOR_EACH (const ldso_fault, fault, process->faults)
        if (fault->user == user && fault->provider == provider)
            return true;
    return false;
}

/* The driver's symbols have no version to say whose they are, but their names do. */
static loaded *provider_of(const ldso_process *process, const loaded *user,
                           const cbr_import *import)
{
    static const char driver[] = "libcuda.so.1";
    const char *name = import->name;
    if (!import->file && name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z' &&
        cbr_list_has(&user->file->elf.needed, driver))
        return map_get(&process->by_name, driver);
    return import->file ? map_get(&process->by_name, import->file) : NULL;
}

static void check_symbols(ldso_process *process, loaded *user, bool unversioned_too)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    for (size_t i = 1; i < symbols->count; i++) {
        cbr_import import;
        if (!cbr_symbols_import(symbols, i, &import))
            continue;
        loaded *provider = provider_of(process, user, &import);
        if ((provider || (unversioned_too && !import.file)) &&
            !is_defined(process, &import, provider) && !has_fault(process, user, provider))
            add_fault(process, (ldso_fault){.kind = LDSO_NO_SYMBOL,
                                            .user = user,
                                            .name = import.name,
                                            .provider = provider,
                                            .lazy = binary_binds_lazily(user->file, i)});
    }
}

void ldso_bind(ldso_process *process, bool unversioned_too)
{
    /* With a library missing, any undefined symbol may be its. */
    unversioned_too &= process->faults.count == 0;
    CBR_FOR_EACH (loaded, object, process->objects) {
        check_versions(process, object);
        check_symbols(process, object, unversioned_too);
    }
}
