/* A periodic box of water, with the arrays that a Deep Potential model would hand over for it.
 *
 * The geometry, the list and in_deriv follow the standard water model: a cut-off of 6 angstroms,
 * 46 slots for oxygen and 92 for hydrogen, about 89 of them filled. net_deriv is the gradient of a
 * small made-up energy. The forces are therefore conservative, but they are not water's.
 *
 * Only + - * / and sqrt are used, so a seed gives the same bits on every machine.
 * A function returns false if memory is short. Free the result with dp_system_free(). */
#ifndef TOOLS_WATER_H
#define TOOLS_WATER_H

#include "tools/workloads/tiling.h"

enum { WATER_CELL_ATOMS = 192, WATER_DEFAULT_SEED = 1 };

#define WATER_CELL_EDGE 12.57 /* angstroms */

/* Gives the cell's atoms, in angstroms: all the oxygens, and then each one's two hydrogens. */
void water_positions(uint64_t seed, double positions[WATER_CELL_ATOMS][3]);

/* Makes one cell, with its `image`. The oxygens come first. */
bool water_cell(uint64_t seed, cubridge_precision precision, dp_system *cell);

/* Makes that cell, tiled n x n x n. */
bool water_box(uint64_t seed, cubridge_precision precision, int n, tile_order order,
               dp_system *box);

#endif
