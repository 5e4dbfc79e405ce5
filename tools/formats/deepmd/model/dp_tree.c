/* Starts the child that reads a .dp file, and makes a tree and datasets of what it sends. */
#include "tools/formats/deepmd/model/dp_records.h"

#include "loader/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BASE_CPU_SECONDS = 2, BYTES_PER_CPU_SECOND = 4 << 20, SILENCE_MILLISECONDS = 60000 };
enum { BASE_MEMORY = 256 << 20, MEMORY_PER_BYTE = 8 };

static void lower_limit(__rlimit_resource_t resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){most, most});
}

/* The application may have reserved terabytes of addresses, so the limit is on growth. */
static void limit_memory(size_t growth)
{
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file >= 0 && read(file, pages, sizeof pages - 1) > 0)
        lower_limit(RLIMIT_AS, strtoul(pages, NULL, 10) * (size_t)getpagesize() + growth);
}

/* A crash must not reach the application's handlers, its terminal, or a core file. */
static _Noreturn void be_the_child(int output, const char *bytes, size_t size, size_t max_numbers)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL); /* a fault that is blocked kills at once */
    prctl(PR_SET_DUMPABLE, 0);
    if (output <= STDERR_FILENO)
        output = fcntl(output, F_DUPFD, STDERR_FILENO + 1);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    lower_limit(RLIMIT_CPU, BASE_CPU_SECONDS + size / BYTES_PER_CPU_SECOND);
    limit_memory(BASE_MEMORY + MEMORY_PER_BYTE * size);
    dp_send_records(output, bytes, size, max_numbers);
    _exit(0);
}

static bool receive(model_reader *reader, int input, void *bytes, size_t size)
{
    for (size_t have = 0; have < size;) {
        int ready = poll(&(struct pollfd){input, POLLIN}, 1, SILENCE_MILLISECONDS);
        ssize_t count = ready > 0 ? read(input, (char *)bytes + have, size - have) : ready;
        if (count == 0 || (count < 0 && errno != EINTR))
            return model_damaged(reader, "its HDF5 is so damaged that libhdf5 crashed or hung");
        have += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool keep_tree(model_reader *reader, const char *text)
{
    json_error_t error;
    json_decref(reader->tree);
    reader->tree = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    return reader->tree || model_damaged(reader, "its attribute `json`, at byte %d: %s",
                                         error.position, error.text);
}

/* The child's memory may have been corrupted, so its shapes are checked again. */
static bool is_consistent(const model_array *array, size_t max_numbers)
{
    size_t count = 1;
    if (array->rank < 0 || array->rank > MODEL_MAX_RANK || array->count > max_numbers)
        return false;
    for (int axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(count, array->extent[axis], &count))
            return false;
    return count == array->count || array->count == 0;
}

static bool keep_dataset(model_reader *reader, int input, const char *name, model_array array)
{
    if (!is_consistent(&array, reader->allowance))
        return model_damaged(reader, "%.80s has an impossible shape", name);
    size_t place = reader->datasets.count;
    double *values = cbr_alloc(&reader->arena, array.count, sizeof *values);
    model_array *kept = cbr_list_new(&reader->arena, &reader->datasets, sizeof *kept);
    const char *path = cbr_format(&reader->arena, "/%s", name);
    if (!kept || reader->arena.failed ||
        json_object_set_new_nocheck(reader->dataset_places, path, json_integer((json_int_t)place)))
        return model_no_memory(reader);
    *kept = array;
    kept->values = values;
    return receive(reader, input, values, array.count * sizeof *values);
}

static bool take_record(model_reader *reader, int input, const dp_record *record, const char *text)
{
    switch (record->kind) {
    case DP_TREE:
        return keep_tree(reader, text);
    case DP_DATASET:
        return keep_dataset(reader, input, text, record->array);
    case DP_REFUSED:
        return model_refused(reader, "%s\n  fix  write the model with dp convert-backend", text);
    default:
        return model_damaged(reader, "%s", text);
    }
}

static bool receive_records(model_reader *reader, int input)
{
    dp_record record;
    while (receive(reader, input, &record, sizeof record)) {
        if (record.kind == DP_END)
            return true;
        if (!model_spend(reader, record.text_length))
            return false;
        char *text = model_alloc(reader, record.text_length + 1, 1);
        if (!text || !receive(reader, input, text, record.text_length) ||
            !take_record(reader, input, &record, text))
            return false;
    }
    return false;
}

static bool cannot_start(model_reader *reader, int error)
{
    model_record(reader, CUBRIDGE_IO_ERROR,
                 "no process could be started to read it: %s\n"
                 "  fix  a .yaml model needs none; dp convert-backend writes one",
                 cbr_error_text(&reader->arena, error));
    return false;
}

/* If the application reaps children itself, the number may be another process's by now. */
static void end_child(pid_t child)
{
    if (waitpid(child, NULL, WNOHANG) != 0)
        return;
    kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

bool model_parse_dp(model_reader *reader, const char *bytes, size_t size)
{
    int ends[2];
    if (!(reader->dataset_places = json_object()))
        return model_no_memory(reader);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(reader, errno);
    pid_t child = fork();
    int error = errno;
    if (child == 0) {
        close(ends[0]);
        be_the_child(ends[1], bytes, size, reader->allowance);
    }
    close(ends[1]);
    bool done = child > 0 ? receive_records(reader, ends[0]) : cannot_start(reader, error);
    close(ends[0]);
    if (child > 0)
        end_child(child);
    return done;
}
