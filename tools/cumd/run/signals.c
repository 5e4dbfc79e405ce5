#include "tools/cumd/run/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* This is atomic because any of the provider's threads may run the handler. */
static atomic_int received;

static void remember(int number)
{
    atomic_store(&received, number);
}

void signals_catch(void)
{
    /* A second signal changes nothing: timeout(1), for one, sends each of them twice. */
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* by nohup */
        sigaction(SIGHUP, &action, NULL);

    signal(SIGPIPE, SIG_IGN); /* Ctrl-C also ends a `tee` that reads our messages */
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error, not a death */
}

int signals_received(void)
{
    return atomic_load(&received);
}
