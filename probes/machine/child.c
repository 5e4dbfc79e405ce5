#include "probes/machine/child.h"

#include "loader/base/text.h"
#include "loader/internal.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The reply lies in shared memory, of which only the pages that are written cost anything. Unlike
 * a pipe, it cannot block the child, or be held open by a process that the driver starts. */
typedef struct reply {
    bool complete;
    cubridge_status status;
    char doing[PATH_MAX + 64];
    size_t length;
    char bytes[16 << 20];
} reply;

void probe_now_doing(const probe *child, const char *doing)
{
    snprintf(child->reply->doing, sizeof child->reply->doing, "%s", doing);
}

/* Every field is a string; a record begins with one letter that names its kind. */
static void put(reply *out, const char *text)
{
    size_t size = strlen(text) + 1;
    if (size > sizeof out->bytes - out->length)
        _exit(EXIT_FAILURE);
    memcpy(out->bytes + out->length, text, size);
    out->length += size;
}

static void put_record(reply *out, const char *header, const char *const *fields, size_t count)
{
    put(out, header);
    for (size_t i = 0; i < count; i++)
        put(out, fields[i]);
}

static void put_reply(reply *out, const probe *child, const cbr_list *answers)
{
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(child->report, i)); i++)
        put_record(out, cbr_format(child->arena, "d %d %d", said->code, said->severity),
                   (const char *[]){said->library, said->path, said->message, said->fix}, 4);
    const cubridge_candidate *seen = NULL;
    for (size_t i = 0; (seen = cubridge_report_candidate(child->report, i)); i++)
        put_record(out,
                   cbr_format(child->arena, "c %d %d %d %d", seen->code, seen->cuda_major,
                              seen->selected, seen->verified),
                   (const char *[]){seen->name, seen->soname, seen->path, seen->version,
                                    seen->found_by, seen->reason},
                   6);
    CBR_FOR_EACH (const char, answer, *answers)
        put_record(out, "a", &answer, 1);
}

static const char *take(const char **next)
{
    const char *text = *next;
    *next += strlen(text) + 1;
    return text;
}

static void take_reply(const reply *in, const probe *parent, cbr_list *answers)
{
    for (const char *next = in->bytes; next < in->bytes + in->length;) {
        char *header = (char *)take(&next);
        char kind = *header++;
        int number[4] = {0};
        const char *field[6] = {0};
        for (size_t i = 0; *header && i < CBR_COUNT(number); i++)
            number[i] = (int)strtol(header, &header, 10);
        for (int i = 0; i < (kind == 'c' ? 6 : kind == 'd' ? 4 : 1); i++)
            field[i] = take(&next);

        if (kind == 'd')
            CBR_REPORT(parent->report, .code = (cubridge_status)number[0],
                       .severity = (cubridge_severity)number[1], .library = field[0],
                       .path = field[1], .message = field[2], .fix = field[3]);
        else if (kind == 'c')
            cbr_report_add_candidate(parent->report,
                                     (cubridge_candidate){.name = field[0],
                                                          .soname = field[1],
                                                          .path = field[2],
                                                          .version = field[3],
                                                          .found_by = field[4],
                                                          .reason = field[5],
                                                          .code = (cubridge_status)number[0],
                                                          .cuda_major = number[1],
                                                          .selected = number[2],
                                                          .verified = number[3]});
        else if (answers)
            cbr_list_add(parent->arena, answers, cbr_copy(parent->arena, field[0]));
    }
}

/* Stubs print to stdout, and a crash here is an answer rather than something to keep a core of. */
static void isolate(void)
{
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int file = STDIN_FILENO; nowhere >= 0 && file <= STDERR_FILENO; file++)
        if (file != STDERR_FILENO || !getenv("CUBRIDGE_LOG"))
            dup2(nowhere, file);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGSEGV, SIG_DFL);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Returns false if time ran out. A child that is stuck in the kernel module cannot even be killed,
 * so it is not waited for. */
static bool wait_for(pid_t child, int seconds, int *status)
{
    for (double deadline = now() + seconds; waitpid(child, status, WNOHANG) == 0;) {
        if (now() > deadline) {
            kill(child, SIGKILL);
            return false;
        }
        nanosleep(&(struct timespec){0, 500000}, NULL);
    }
    return true;
}

static cubridge_status explain_loss(const probe *parent, const char *doing, cubridge_status code,
                                    bool ended, int status)
{
    if (!ended)
        return cbr_fail(
            parent->report, code,
            "see whether nvidia-smi hangs too, and what dmesg says; a stuck driver needs a reboot\n"
            "on a slow machine, allow more time with --timeout",
            "%s did not finish in %d s", doing, parent->seconds);
    const char *how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it ended the process";
    return cbr_fail(parent->report, code, "reinstall it, and see what dmesg says", "%s crashed: %s",
                    doing, how);
}

cubridge_status probe_in_child(const probe *parent, probe_question *question, const void *subject,
                               const char *doing, cubridge_status if_lost, cbr_list *answers)
{
    reply *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shared == MAP_FAILED)
        return cbr_fail_memory(parent->report);
    pid_t child = fork();
    if (child == 0) {
        isolate();
        probe own = {.arena = parent->arena,
                     .report = cubridge_report_create(),
                     .seconds = parent->seconds,
                     .reply = shared};
        cbr_list given = {0};
        shared->status = question(&own, subject, &given);
        put_reply(shared, &own, &given);
        shared->complete = true;
        _exit(EXIT_SUCCESS);
    }

    int exit_status = 0;
    bool ended = child > 0 && wait_for(child, parent->seconds, &exit_status);
    cubridge_status status = shared->status;
    if (child < 0)
        status =
            cbr_fail(parent->report, CUBRIDGE_OUT_OF_MEMORY, "raise ulimit -u, or free some memory",
                     "no process could be started for %s", doing);
    else if (shared->complete)
        take_reply(shared, parent, answers);
    else
        status = explain_loss(parent, *shared->doing ? shared->doing : doing, if_lost, ended,
                              exit_status);
    munmap(shared, sizeof *shared);
    return status;
}
