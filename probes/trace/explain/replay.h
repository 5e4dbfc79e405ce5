/* A trial of what a process really did. The model of ld.so is given the files that were loaded, and
 * has to search only for what failed, so the rest of the exam works as it does for check. */
#ifndef PROBES_TRACE_EXPLAIN_REPLAY_H
#define PROBES_TRACE_EXPLAIN_REPLAY_H

#include "probes/check/check.h"
#include "probes/trace/watch/history.h"

/* A start or a dlopen() that did not succeed. */
typedef struct failure {
    const process *running;
    const request *root;
    const request *lacking; /* that ld.so could not map; NULL if it failed later, on a symbol */
    cubridge_severity severity;
} failure;

typedef enum scrutiny {
    TRUST_THE_RUN,   /* it succeeded, so the libraries that it loaded work together */
    JUDGE_LIBRARIES, /* it failed, and they may be why */
    BIND_EVERYTHING  /* it ended as ld.so ends a program that calls an undefined function */
} scrutiny;

/* Has the subject's trials replay a process: up to the last of `failures`, which are repeated, or
 * to its end if there are none. */
void replay_in_trials(subject *item, const process *running, cbr_list failures, scrutiny how);

/* True if the files show why this start or dlopen() would fail. */
bool replay_fails(exam *state, const process *running, const request *root);

#endif
