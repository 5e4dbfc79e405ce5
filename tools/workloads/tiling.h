/* A large periodic system from n x n x n copies of one cell. The cell is a single frame with no
 * ghosts, and has its `image`. Every copy of an atom gets the force that it has in the cell.
 *
 * Shuffling deals the copies of each atom out among the cells at random. Neighbours in space are
 * then as far apart in memory as after any shuffle, yet row r is still a copy of row r % nloc.
 * So only the list differs, and a GPU can make the other arrays by copying its own memory.
 *
 * Both functions return false if memory is short or the atoms would not fit an int32_t. */
#ifndef TOOLS_TILING_H
#define TOOLS_TILING_H

#include "tools/workloads/system.h"

typedef enum tile_order { TILE_IN_ORDER, TILE_SHUFFLED } tile_order;

/* Returns the shape of the tiled system, with no arrays. `nloc` is 0 if the atoms would not fit. */
dp_system tile_shape(const dp_system *cell, int n);

/* Fills the tiled system's list. */
bool tile_list(const dp_system *cell, int n, tile_order order, int32_t *nlist);

/* Makes the whole tiled system, for dp_system_free(). */
bool tile_system(const dp_system *cell, int n, tile_order order, dp_system *tiled);

#endif
