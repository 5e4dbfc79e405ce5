/* A system to simulate when there are no files: rigid TIP3P water, with PME.
 * A checkpoint of it records only N, so the atoms and their parameters must never change. */
#ifndef CUMD_RUN_WATER_BOX_H
#define CUMD_RUN_WATER_BOX_H

#include "tools/formats/openmm/openmm.h"

enum { MAX_WATER_CELLS = 53 }; /* along an edge, within CUBRIDGE_MD_MAX_ATOMS */

/* Fills empty `inputs` with cells x cells x cells copies of 64 molecules. They are turned at random
 * and have no velocities, so minimise first. Returns what is wrong, or NULL. */
const char *water_box_make(int cells, openmm_inputs *inputs);

#endif
