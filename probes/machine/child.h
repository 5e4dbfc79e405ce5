/* NVIDIA's code can crash or hang on a broken machine, so it is only ever run in a child
 * process. */
#ifndef PROBES_MACHINE_CHILD_H
#define PROBES_MACHINE_CHILD_H

#include "loader/base/arena.h"

#include <cubridge/report.h>

/* Without persistence mode, starting the driver on a large node takes several seconds. */
enum { PROBE_DEFAULT_SECONDS = 20 };

typedef struct probe {
    cbr_arena *arena;
    cubridge_report *report;
    int seconds;
    struct reply *reply; /* set in the child alone */
} probe;

/* Runs in the child. It answers through `report`, and by adding strings to `answers`. */
typedef cubridge_status probe_question(const probe *child, const void *subject, cbr_list *answers);

/* Returns the question's status, and copies its report and answers. A crash or a hang becomes an
 * error with the code `if_lost`, which says that it happened while `doing` something. */
cubridge_status probe_in_child(const probe *parent, probe_question *question, const void *subject,
                               const char *doing, cubridge_status if_lost, cbr_list *answers);

/* The child calls this to replace `doing`, so that a crash or a hang is blamed on the right
 * step. */
void probe_now_doing(const probe *child, const char *doing);

#endif
