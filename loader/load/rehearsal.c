#include "loader/load/rehearsal.h"

#include "loader/explain/driver_errors.h"
#include "loader/load/devices.h"
#include "loader/load/version_calls.h"
#include "loader/report/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Without persistence mode, starting the driver on a large node takes several seconds. */
enum { PATIENCE_SECONDS = 30, DYING_SECONDS = 2 };

typedef struct reply {
    int version, result;
} reply;

/* The caller's signal handlers, streams and core files are not the child's to use. */
static void isolate(int kept_file)
{
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int file = STDIN_FILENO; nowhere >= 0 && file <= STDERR_FILENO; file++)
        if (file != kept_file)
            dup2(nowhere, file);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

_Noreturn static void answer(const char *path, int pipe_end)
{
    isolate(pipe_end);
    reply said = {0};
    void *driver = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (driver) {
        said.version = cbr_version_to_cuda(cbr_ask_version(CBR_DRIVER, driver));
        said.result = cbr_start_result(&(cbr_arena){0}, driver);
    }
    _exit(write(pipe_end, &said, sizeof said) != sizeof said);
}

/* The wait is in steps, so that the caller's timer signals neither end it nor prolong it. */
static bool becomes_readable(int file, int seconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    for (time_t deadline = now.tv_sec + seconds; now.tv_sec < deadline;) {
        if (poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, 1000) > 0)
            return true;
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
    return false;
}

/* The reply comes by pipe, since the caller may reap every child. One that is stuck in the kernel
 * module cannot even be killed, so it is not waited for. */
static bool hear(pid_t child, int pipe_end, reply *said)
{
    bool ended = becomes_readable(pipe_end, PATIENCE_SECONDS);
    bool heard = ended && read(pipe_end, said, sizeof *said) == sizeof *said;
    if (!ended && kill(child, SIGKILL) == 0)
        ended = becomes_readable(pipe_end, DYING_SECONDS);
    while (waitpid(child, NULL, ended ? 0 : WNOHANG) < 0 && errno == EINTR)
        continue;
    return heard;
}

cubridge_status cbr_rehearse_driver(const cbr_machine *machine, const char *path, int *version,
                                    cubridge_report *report)
{
    int ends[2];
    *version = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return CUBRIDGE_OK;
    /* No handler of the caller's may run in the child before it has been reset. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = fork();
    if (child == 0)
        answer(path, ends[1]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    reply said = {0};
    bool lost = child > 0 && !hear(child, ends[0], &said);
    close(ends[0]);

    *version = said.version;
    if (lost)
        return cbr_fail(report, CUBRIDGE_DRIVER_NOT_READY, "see what nvidia-smi and dmesg say",
                        "starting the driver %s crashed or did not finish", path);
    cbr_machine fresh = *machine;
    fresh.driver_is_fresh = true;
    return said.result ? cbr_explain_driver_error(&fresh, NULL, "cuInit", said.result, report)
                       : CUBRIDGE_OK;
}
