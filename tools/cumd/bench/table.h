/* The benchmark's results, judged against the targets and printed as a Markdown table. */
#ifndef CUMD_BENCH_TABLE_H
#define CUMD_BENCH_TABLE_H

#include "tools/cumd/bench/trial.h"

typedef struct table {
    cubridge_memory memory;
    double bandwidth; /* in bytes a second */
    int targets, targets_met, wrong_rows;
} table;

void table_begin(table *self, const provider *opened, const stopwatch *watch, const char *subject);
void table_add(table *self, const dp_system *system, const bench_mode *mode,
               const outcome *measured);

/* False if any result was wrong. A missed target is only reported: it depends on the machine. */
bool table_end(const table *self);

#endif
