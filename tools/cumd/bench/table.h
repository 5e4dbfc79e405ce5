/* The benchmark's results, as a Markdown table. */
#ifndef CUMD_BENCH_TABLE_H
#define CUMD_BENCH_TABLE_H

#include "tools/cumd/bench/trial.h"

typedef struct table {
    double bandwidth; /* in bytes a second */
    int wrong_rows;
} table;

void table_begin(table *self, const provider *opened, const stopwatch *watch, const char *source);
void table_add(table *self, const dp_system *system, const bench_mode *mode,
               const outcome *measured);

/* Says so and returns false if any result was wrong. */
bool table_end(const table *self);

#endif
