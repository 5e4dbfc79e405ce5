/* A larger periodic system, from copies of one side by side. */
#ifndef CUMD_RUN_TILE_H
#define CUMD_RUN_TILE_H

#include "tools/formats/openmm/openmm.h"

/* Repeats the system, its state and its PME grid along each box vector. Each copy has its own
 * atoms, in the same order. New arrays come from `arena`, and the old ones are left as they are.
 * Returns what stands in the way, or NULL. */
const char *tile_inputs(cbr_arena *arena, const int copies[3], cubridge_md_system *system,
                        openmm_state *state);

#endif
