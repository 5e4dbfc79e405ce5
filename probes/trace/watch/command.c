#include "probes/trace/watch/command.h"

#include "loader/base/files.h"
#include "probes/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Helpers such as Python's resource tracker end a moment after their parent. */
enum { GRACE_STEPS = 10, GRACE_STEP_MILLISECONDS = 20, SHELL_SIGNAL_BASE = 128 };

static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1, SIGUSR2,
                                SIGALRM, SIGABRT, SIGCONT, SIGWINCH, SIGURG,  SIGPWR};

/* A signal handler has no other way to know these. */
static volatile pid_t tracer, traced;

/* What the terminal sends, the command has had too. Only a session's leader is told of a hang-up.
 * The children that ask the driver inherit this handler, and must not answer for their parent. */
static void pass_on(int number, siginfo_t *origin, void *context)
{
    (void)context;
    int error = errno;
    bool is_for_us_alone = origin->si_code == SI_KERNEL
                               ? number == SIGALRM || (number == SIGHUP && getsid(0) == tracer)
                               : origin->si_pid != traced;
    if (is_for_us_alone && getpid() == tracer)
        kill(traced, number);
    errno = error;
}

static void handle_signals(const struct sigaction *action)
{
    for (size_t i = 0; i < CBR_COUNT(passed_on); i++)
        sigaction(passed_on[i], action, NULL);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaction(number, action, NULL);
}

/* SIGKILL cannot be passed on, so the kernel is asked to do that. */
static void execute(char **arguments, const char *modules, int error_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("LD_AUDIT", modules, 1);
    execvp(arguments[0], arguments);
    int error = errno;
    _exit(write(error_pipe, &error, sizeof error) < 0);
}

/* The pipe closes without a word if the program starts. */
static int error_from(int error_pipe)
{
    int error = 0;
    ssize_t size = TEMP_FAILURE_RETRY(read(error_pipe, &error, sizeof error));
    close(error_pipe);
    return size == sizeof error ? error : 0;
}

/* Signals are held over the fork, and the child gets back the mask and the handlers that we were
 * given. Orphans come to this process, which can then tell whether any are left. */
int command_start(cbr_arena *arena, const cbr_list *words, const char *module, command *out)
{
    char **arguments = must_allocate(arena, (words->count + 1) * sizeof *arguments);
    memcpy(arguments, words->items, words->count * sizeof *arguments);
    const char *others = cbr_getenv("LD_AUDIT");
    const char *modules = others ? cbr_format(arena, "%s:%s", others, module) : module;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;

    sigset_t all, mask;
    struct sigaction on_child;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    tracer = getpid();
    *out = (command){.words = words, .pid = traced = fork()};
    int error = out->pid < 0 ? errno : 0;
    if (out->pid == 0) {
        sigaction(SIGCHLD, &on_child, NULL);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        execute(arguments, modules, ends[1]);
    }
    close(ends[1]);
    if (!error)
        handle_signals(
            &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART});
    sigaddset(&mask, SIGCHLD);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    int refusal = error_from(ends[0]);
    return error ? error : refusal;
}

static void await_child_signal(int milliseconds)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigtimedwait(&child, NULL,
                 &(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L});
}

/* Reaps the orphans that have ended, and leaves the command itself as it is. */
static bool has_ended(pid_t pid)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == pid)
            return true;
        if (!ended.si_pid)
            return false;
        waitpid(ended.si_pid, NULL, 0);
    }
}

static bool has_survivors(void)
{
    for (int step = 0; step < GRACE_STEPS;) {
        pid_t ended = waitpid(-1, NULL, WNOHANG);
        if (ended < 0)
            return false;
        if (ended == 0) {
            await_child_signal(GRACE_STEP_MILLISECONDS);
            step++;
        }
    }
    return true;
}

bool command_wait(cbr_arena *arena, command *child, int milliseconds)
{
    if (!has_ended(child->pid))
        await_child_signal(milliseconds);
    if (!has_ended(child->pid))
        return false;
    const char *name =
        cbr_read_file(arena, cbr_format(arena, "/proc/%d/comm", (int)child->pid), 4096, NULL);
    if (name)
        snprintf(child->last_name, sizeof child->last_name, "%.*s", (int)strcspn(name, "\n"), name);
    handle_signals(&(struct sigaction){.sa_handler = SIG_DFL});
    waitpid(child->pid, &child->status, 0);
    child->has_survivors = has_survivors();
    return true;
}

int command_exit_status(const command *child)
{
    return WIFSIGNALED(child->status) ? SHELL_SIGNAL_BASE + WTERMSIG(child->status)
                                      : WEXITSTATUS(child->status);
}

/* A core of this process would only be mistaken for the command's. */
void command_share_death(const command *child)
{
    if (!WIFSIGNALED(child->status))
        return;
    int number = WTERMSIG(child->status);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    kill(getpid(), number);
}
