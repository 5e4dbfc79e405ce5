/* ld.so's bookkeeping: objects are loaded breadth first, and each only once. */
#include "probes/binary/ldso.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

void ldso_add_fault(ldso_process *process, ldso_fault fault)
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
                ldso_add_fault(process, fault);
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
        ldso_add_fault(process, (ldso_fault){LDSO_NOT_FOUND, program, path});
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
