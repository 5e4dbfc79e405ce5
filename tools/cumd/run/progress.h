/* How far a run has come, on standard error. A terminal has one line that is kept up to date.
 * Anything else gets a new line now and then: after 2 seconds, and ever more rarely. */
#ifndef CUMD_RUN_PROGRESS_H
#define CUMD_RUN_PROGRESS_H

#include "loader/base/arena.h"

#include <stdint.h>

typedef struct progress {
    bool on_terminal, line_is_open;
    double started, next_report; /* by seconds_now() */
} progress;

progress progress_start(void);

/* Tells whether it is time for progress_show(). */
bool progress_is_due(const progress *self);
void progress_show(progress *self, const char *format, ...) CBR_PRINTF(2, 3);

typedef struct progress_steps {
    size_t runs;         /* that are taking steps together */
    int64_t done, total; /* of the one that is furthest behind */
    int64_t made;        /* by all, since progress_start() */
    double left;         /* for all */
} progress_steps;

/* Shows the pace and the time left. */
void progress_show_steps(progress *self, const progress_steps *steps, double time_step);

/* Clears the terminal's line, and makes the next one due. Call it before anything else prints. */
void progress_clear(progress *self);

/* Returns text such as "4.2 s", "12 min 05 s" or "3 d 07 h". */
const char *duration_text(cbr_arena *arena, double seconds);

#endif
