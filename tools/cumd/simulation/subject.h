/* What a command simulates: SYSTEM.xml and STATE.xml, or the box of --water N.
 * These functions print their own errors. */
#ifndef CUMD_RUN_SUBJECT_H
#define CUMD_RUN_SUBJECT_H

#include "tools/cumd/simulation/simulation.h"

#define SUBJECT_OPERANDS "[SYSTEM.xml STATE.xml]"

/* A row of a table of options. */
// clang-format off
#define WATER_OPTION {"water", "N", "in place of the files: N x N x N cells of 192 atoms"}
// clang-format on

typedef struct subject {
    const char *system_path, *state_path; /* NULL for water */
    int water_cells;
} subject;

/* False means bad usage. */
bool subject_from_options(cli_call *call, subject *self);

/* As simulation_read(). For water, the provenance has "water" in place of the hashes. */
bool subject_read(cli_call *call, const subject *self, simulation *read);

#endif
