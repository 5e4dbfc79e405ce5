/* Starts the child that reads a .dp file, and makes a tree and datasets of what it sends. */
#include "tools/formats/deepmd/model/dp_records.h"

#include "loader/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SILENCE_MILLISECONDS = 60000 };

typedef struct child_process {
    pid_t id;
    int input;
} child_process;

/* A child that has closed its pipe is ending. The kernel kills one when memory runs out. */
static bool was_killed(child_process child)
{
    siginfo_t end = {0};
    while (waitid(P_PID, (id_t)child.id, &end, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    return end.si_code == CLD_KILLED && end.si_status == SIGKILL;
}

static bool receive(model_reader *reader, child_process child, void *bytes, size_t size)
{
    for (size_t have = 0; have < size;) {
        int ready = poll(&(struct pollfd){child.input, POLLIN}, 1, SILENCE_MILLISECONDS);
        ssize_t count = ready > 0 ? read(child.input, (char *)bytes + have, size - have) : ready;
        if (count < 0 ? errno == ENOMEM : count == 0 && ready > 0 && was_killed(child))
            return model_no_memory(reader);
        if (count == 0 || (count < 0 && errno != EINTR))
            return model_damaged(reader, DP_CRASHED);
        have += count > 0 ? (size_t)count : 0;
    }
    return true;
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

static bool keep_dataset(model_reader *reader, child_process child, const char *name,
                         model_array array)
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
    return receive(reader, child, values, array.count * sizeof *values);
}

static bool take_record(model_reader *reader, child_process child, const dp_record *record,
                        char *text)
{
    switch (record->kind) {
    case DP_TREE:
        return model_parse_json(reader, text);
    case DP_DATASET:
        return keep_dataset(reader, child, text, record->array);
    case DP_REFUSED:
        return model_refused(reader, "%s\n  fix  write the model with dp convert-backend", text);
    case DP_NO_MEMORY:
        return model_no_memory(reader);
    default:
        return model_damaged(reader, "%s", text);
    }
}

static bool receive_records(model_reader *reader, child_process child)
{
    dp_record record;
    while (receive(reader, child, &record, sizeof record)) {
        if (record.kind == DP_END)
            return true;
        if (!model_spend(reader, record.text_length))
            return false;
        char *text = model_alloc(reader, record.text_length + 1, 1);
        if (!text || !receive(reader, child, text, record.text_length) ||
            !take_record(reader, child, &record, text))
            return false;
    }
    return false;
}

static bool cannot_start(model_reader *reader, int error)
{
    if (error == ENOMEM)
        return model_no_memory(reader);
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
        dp_be_the_child(ends[1], bytes, size, reader->allowance);
    }
    close(ends[1]);
    bool done = child > 0 ? receive_records(reader, (child_process){child, ends[0]})
                          : cannot_start(reader, error);
    close(ends[0]);
    if (child > 0)
        end_child(child);
    return done;
}
