/* Confines the child that reads a .dp file. */
#include "tools/formats/deepmd/model/dp_records.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BASE_CPU_SECONDS = 2, BYTES_PER_CPU_SECOND = 4 << 20 };

static int last_words_output; /* it is set in the child alone */

/* The hard limit is a little higher, so that running out of time brings SIGXCPU and not SIGKILL. */
static void lower_limit(__rlimit_resource_t resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){most, most + 1});
}

/* The application may have reserved terabytes of addresses, so the limit is on growth. */
static void limit_memory(size_t growth)
{
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file >= 0 && read(file, pages, sizeof pages - 1) > 0)
        lower_limit(RLIMIT_AS, strtoul(pages, NULL, 10) * (size_t)getpagesize() + growth);
}

/* After an allocation that failed, libhdf5 may crash, recurse without end, or call exit(). */
static void say_last_words(void)
{
    dp_send_verdict(last_words_output, dp_lacked_memory() ? DP_NO_MEMORY : DP_DAMAGED, DP_CRASHED);
    _exit(0);
}

static void on_fatal_signal(int signal_number)
{
    (void)signal_number;
    say_last_words();
}

/* No signal reaches the application's handlers. A fault that is blocked kills at once. */
static void take_over_signals(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU};
    static char spare_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigset_t blocked = action.sa_mask;
    for (size_t i = 0; i < CBR_COUNT(fatal); i++)
        if (sigaction(fatal[i], &action, NULL) == 0)
            sigdelset(&blocked, fatal[i]);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

/* A crash must not reach the application's terminal or a core file, and exit() must not run its
 * handlers or write its buffers a second time. */
_Noreturn void dp_be_the_child(int output, const char *bytes, size_t size, size_t max_numbers)
{
    if (output <= STDERR_FILENO)
        output = fcntl(output, F_DUPFD, STDERR_FILENO + 1);
    last_words_output = output;
    take_over_signals();
    (void)atexit(say_last_words);
    prctl(PR_SET_DUMPABLE, 0);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    lower_limit(RLIMIT_CPU, BASE_CPU_SECONDS + size / BYTES_PER_CPU_SECOND);
    limit_memory(dp_memory_budget(size));
    dp_send_records(output, bytes, size, max_numbers);
    _exit(0);
}
