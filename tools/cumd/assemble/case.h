/* A case: a folder with net_deriv.npy, in_deriv.npy, rij.npy and nlist.npy. docs/cumd.md lists
 * the shapes that are understood. The functions print their own errors. Free the system with
 * dp_system_free() even if they fail. */
#ifndef CUMD_CASE_H
#define CUMD_CASE_H

#include "tools/cli/cli.h"
#include "tools/workloads/system.h"

/* What the user says about a case. A field left at zero is worked out from the files. */
typedef struct case_hints {
    cubridge_precision precision;
    int nall, nnei;
} case_hints;

/* `*nall_origin` becomes a phrase for the user, such as "from --nall". */
bool case_read(cbr_arena *arena, const char *folder, case_hints hints, dp_system *system,
               const char **nall_origin);

/* Reads a case that can be tiled: one frame with no ghosts, and image.npy. */
bool case_read_cell(cbr_arena *arena, const char *folder, cubridge_precision precision,
                    dp_system *cell);

#endif
