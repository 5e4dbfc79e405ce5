/* ld.so calls the hooks in these orders:
 *
 *     a name that is not found       ask
 *     a file that is not mapped      ask try
 *     a library and a dependency     ask try open, ask try open, consistent
 *     a dependency that is absent    ask try open, ask, close, consistent
 *     a symbol that is undefined     ask try open, (consistent), close, consistent
 *
 * A program's start is like one dlopen(), which is "consistent" only once it has succeeded. */
#include "probes/trace/watch/history.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/trace/module/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct entry {
    record header;
    const char *first, *second;
} entry;

bool is_dlopen(const request *asked)
{
    return asked->root == asked && asked->asker;
}

bool was_mapped(const request *asked)
{
    return asked->fate != FATE_NOT_FOUND && asked->fate != FATE_NOT_MAPPED;
}

bool has_succeeded(const request *asked)
{
    return asked->fate == FATE_LOADED || asked->fate == FATE_CLOSED;
}

static const char *key_of(cbr_arena *arena, uint64_t number)
{
    return cbr_format(arena, "%" PRIx64, number);
}

static const char *absolute(cbr_arena *arena, const char *directory, const char *path)
{
    while (cbr_starts_with(path, "./"))
        path += strlen("./");
    return path[0] == '/' ? path : cbr_path(arena, directory, path);
}

static process *add_process(history *seen, const record *header)
{
    process *added = NEW(seen->arena, process);
    added->pid = (int)header->pid;
    cbr_list_add(seen->arena, &seen->processes, added);
    map_put(seen->arena, &seen->by_identity, key_of(seen->arena, header->process), added);
    return added;
}

static void take_program(history *seen, const entry *said)
{
    process *added = add_process(seen, &said->header);
    added->name = "";
    added->started_as = absolute(seen->arena, said->second, said->first);
    added->program = added->adding = NEW(seen->arena, request);
    *added->program = (request){.name = said->first,
                                .directory = said->second,
                                .path = added->started_as,
                                .fate = FATE_LOADED,
                                .root = added->program,
                                .process = added};
}

static void take_fork(history *seen, const record *header)
{
    const process *parent = map_get(&seen->by_identity, key_of(seen->arena, header->object));
    if (!parent)
        return;
    process *child = add_process(seen, header);
    *child = (process){.pid = child->pid,
                       .name = parent->name,
                       .started_as = parent->started_as,
                       .library_path = parent->library_path,
                       .preload = parent->preload,
                       .visible_devices = parent->visible_devices,
                       .program = parent->program,
                       .started = true,
                       .parent = parent};
    for (size_t i = 0; i < header->requests && i < parent->requests.count; i++)
        cbr_list_add(seen->arena, &child->requests, parent->requests.items[i]);
}

static void take_variable(process *running, const char *text)
{
    const char *equals = strchr(text, '=');
    const char **value = cbr_starts_with(text, "LD_LIBRARY_PATH=") ? &running->library_path
                         : cbr_starts_with(text, "LD_PRELOAD=")    ? &running->preload
                                                                   : &running->visible_devices;
    *value = equals ? equals + 1 : NULL;
}

static request *object_at(cbr_arena *arena, const process *running, uint64_t address)
{
    request *object = NULL;
    for (; running && !object; running = running->parent)
        object = map_get(&running->objects, key_of(arena, address));
    return object;
}

static request *add_request(cbr_arena *arena, process *running, request wanted)
{
    request *added = NEW(arena, request);
    *added = wanted;
    added->process = running;
    added->asker = wanted.asker ? wanted.asker : running->program;
    added->root = added->asker->root == running->adding ? running->adding : added;
    return added;
}

static void take_ask(cbr_arena *arena, process *running, const entry *said)
{
    running->asking =
        add_request(arena, running,
                    (request){.name = said->first,
                              .directory = said->second,
                              .asker = object_at(arena, running, said->header.object)});
    cbr_list_add(arena, &running->requests, running->asking);
}

/* ld.so has one code for both kinds of run path. */
static const char *rule_name(unsigned rule)
{
    switch (rule) {
    case LA_SER_LIBPATH:
        return "LD_LIBRARY_PATH";
    case LA_SER_RUNPATH:
        return "run path";
    case LA_SER_CONFIG:
        return "ld.so.cache";
    case LA_SER_DEFAULT:
        return "default folder";
    default:
        return "its path";
    }
}

static void take_try(cbr_arena *arena, request *asking, const entry *said)
{
    asking->fate = FATE_NOT_MAPPED;
    asking->path = absolute(arena, asking->directory, said->first);
    asking->found_by = rule_name(said->header.detail);
}

/* Nobody asks for the program, ld.so and the kernel's vDSO, which come first.
 * Later, only dlmopen() of a path comes unannounced. */
static void take_open(cbr_arena *arena, process *running, const entry *said)
{
    request *object = running->asking;
    if (!object && !running->started) {
        object = running->program;
    } else {
        if (!object)
            object = add_request(
                arena, running,
                (request){.name = said->first, .directory = running->program->directory});
        object->fate = FATE_LOADED;
        object->path = absolute(arena, object->directory, said->first);
        object->found_by = object->found_by ? object->found_by : rule_name(LA_SER_ORIG);
        running->adding = object->root;
    }
    map_put(arena, &running->objects, key_of(arena, said->header.object), object);
    running->asking = NULL;
}

/* ld.so relocates the library that was asked for last, so that one speaks for its dependencies. */
static void take_close(cbr_arena *arena, process *running, const record *header)
{
    request *object = object_at(arena, running, header->object);
    if (!object || object->process != running || object == running->program)
        return;
    const request *last = running->requests.count
                              ? running->requests.items[running->requests.count - 1]
                              : running->program;
    bool undone = object->root == running->adding || header->detail == NOT_RELOCATED ||
                  object->root->fate == FATE_UNDONE;
    object->fate = undone ? FATE_UNDONE : FATE_CLOSED;
    object->maybe_undone = !undone && header->detail == RELOCATION_UNKNOWN && last->root == object;
}

static void take_event(cbr_arena *arena, process *running, const entry *said)
{
    switch (said->header.kind) {
    case RECORD_NAME:
        running->name = said->first;
        /* A program may be started as an argument of ld.so, which then corrects only the other. */
        if (*said->second && !cbr_starts_with(cbr_base_name(said->second), "ld-"))
            running->program->path = said->second;
        break;
    case RECORD_VARIABLE:
        take_variable(running, said->first);
        break;
    case RECORD_ASK:
        take_ask(arena, running, said);
        break;
    case RECORD_TRY:
        if (running->asking)
            take_try(arena, running->asking, said);
        break;
    case RECORD_OPEN:
        take_open(arena, running, said);
        break;
    case RECORD_CONSISTENT:
        running->started = true;
        running->asking = running->adding = NULL;
        break;
    case RECORD_CLOSE:
        take_close(arena, running, &said->header);
        break;
    default:
        running->exited = true;
    }
}

static void take(history *seen, const entry *said)
{
    process *running = map_get(&seen->by_identity, key_of(seen->arena, said->header.process));
    if (said->header.kind == RECORD_PROGRAM)
        take_program(seen, said);
    else if (said->header.kind == RECORD_FORK)
        take_fork(seen, &said->header);
    else if (running)
        take_event(seen->arena, running, said);
    if (said->header.kind == RECORD_OPEN)
        seen->last_to_load = running;
}

/* False if the record is not all there yet, or is no record. */
static bool parse(history *seen, const char *bytes, size_t size, entry *out)
{
    if (size < sizeof out->header)
        return false;
    memcpy(&out->header, bytes, sizeof out->header);
    seen->damaged = out->header.size < sizeof out->header + 2 || out->header.kind >= RECORD_KINDS;
    if (seen->damaged || out->header.size > size)
        return false;
    const char *last = bytes + out->header.size - 1;
    out->first = bytes + sizeof out->header;
    const char *gap = memchr(out->first, '\0', (size_t)(last - out->first));
    seen->damaged = !gap || *last;
    out->second = gap ? gap + 1 : "";
    return !seen->damaged;
}

/* The bytes stay in the arena, since the history's strings lie in them. */
static const char *read_rest(history *seen, const char *log, size_t *size)
{
    struct stat status;
    int file = open(log, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    char *bytes = NULL;
    if (fstat(file, &status) == 0 && (size_t)status.st_size > seen->bytes_read &&
        status.st_size <= 2L * LOG_MAX_BYTES) {
        size_t wanted = (size_t)status.st_size - seen->bytes_read;
        bytes = must_allocate(seen->arena, wanted);
        ssize_t got = pread(file, bytes, wanted, (off_t)seen->bytes_read);
        *size = got > 0 ? (size_t)got : 0;
    }
    close(file);
    return bytes;
}

void history_read(history *seen, const char *log)
{
    size_t size = 0;
    const char *bytes = seen->damaged ? NULL : read_rest(seen, log, &size);
    for (entry said; bytes && parse(seen, bytes, size, &said);) {
        take(seen, &said);
        bytes += said.header.size;
        size -= said.header.size;
        seen->bytes_read += said.header.size;
    }
}
