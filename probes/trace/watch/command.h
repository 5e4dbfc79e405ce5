/* The traced command, as a child that should notice as little of its parent as can be. */
#ifndef PROBES_TRACE_WATCH_COMMAND_H
#define PROBES_TRACE_WATCH_COMMAND_H

#include "loader/base/arena.h"

#include <sys/types.h>

typedef struct command {
    const cbr_list *words;
    pid_t pid;
    int status;         /* as wait() gives it; this and the rest are set once it has ended */
    char last_name[16]; /* the kernel's short name for the last program that it ran, or empty */
    bool has_survivors; /* processes that it started are still running */
} command;

/* Starts it with `module` added to LD_AUDIT. Until it has ended, the signals that this process is
 * sent are passed on. Returns 0, or the error that kept it from being run. */
int command_start(cbr_arena *arena, const cbr_list *words, const char *module, command *out);

/* Waits for so many milliseconds at most, and is true if the command has ended. */
bool command_wait(cbr_arena *arena, command *child, int milliseconds);

/* As a shell would give it: 128 and the number, for a signal. */
int command_exit_status(const command *child);

/* If the command died of a signal, so does this process. */
void command_share_death(const command *child);

#endif
