#include "tools/workloads/tiling.h"

#include "tools/workloads/random.h"

#include <stdlib.h>
#include <string.h>

dp_system tile_shape(const dp_system *cell, int n)
{
    double atoms = (double)cell->nloc * n * n * n;
    int32_t nloc = atoms <= INT32_MAX ? (int32_t)atoms : 0;
    return (dp_system){.precision = cell->precision,
                       .variant = cell->variant,
                       .nframes = 1,
                       .nloc = nloc,
                       .nall = nloc,
                       .nnei = cell->nnei};
}

/* Returns the index that each atom gets, by [cell][atom]. */
static int32_t *place_atoms(size_t cells, size_t nloc, tile_order order)
{
    int32_t *place = calloc(cells * nloc, sizeof *place);
    uint64_t random = 0;
    for (size_t cell = 0; place && cell < cells; cell++) {
        for (size_t atom = 0; atom < nloc; atom++) {
            size_t other = order == TILE_SHUFFLED ? random_bits(&random) % (cell + 1) : cell;
            place[cell * nloc + atom] = place[other * nloc + atom];
            place[other * nloc + atom] = (int32_t)(cell * nloc + atom);
        }
    }
    return place;
}

/* The index of a neighbour's cell is a sum of three terms, by axis and by the value of `image`.
 * A table of them keeps divisions out of a loop that runs a hundred million times. */
typedef struct image_terms {
    size_t of[3][UINT8_MAX + 1];
} image_terms;

static void tabulate_images(size_t home, int n, image_terms *terms)
{
    size_t stride = 1;
    for (int axis = 2; axis >= 0; axis--, stride *= (size_t)n) {
        int at = (int)(home / stride % (size_t)n);
        for (int offset = INT8_MIN; offset <= INT8_MAX; offset++)
            terms->of[axis][(uint8_t)offset] = (size_t)(((at + offset) % n + n) % n) * stride;
    }
}

static void list_one_copy(const dp_system *cell, int n, size_t home, const int32_t *place,
                          int32_t *nlist)
{
    size_t nloc = (size_t)cell->nloc, nnei = (size_t)cell->nnei;
    image_terms terms;
    tabulate_images(home, n, &terms);
    for (size_t atom = 0, slot = 0; atom < nloc; atom++) {
        int32_t *row = nlist + (size_t)place[home * nloc + atom] * nnei;
        for (size_t k = 0; k < nnei; k++, slot++) {
            const uint8_t *image = (const uint8_t *)cell->image + 3 * slot;
            size_t there = terms.of[0][image[0]] + terms.of[1][image[1]] + terms.of[2][image[2]];
            int32_t neighbour = cell->nlist[slot];
            row[k] = neighbour < 0 ? -1 : place[there * nloc + (size_t)neighbour];
        }
    }
}

bool tile_list(const dp_system *cell, int n, tile_order order, int32_t *nlist)
{
    size_t cells = (size_t)(tile_shape(cell, n).nloc / cell->nloc);
    int32_t *place = cells ? place_atoms(cells, (size_t)cell->nloc, order) : NULL;
    if (!place)
        return false;
    for (size_t home = 0; home < cells; home++)
        list_one_copy(cell, n, home, place, nlist);
    free(place);
    return true;
}

static void repeat(void *whole, size_t whole_size, const void *part, size_t part_size)
{
    for (size_t at = 0; at < whole_size; at += part_size)
        memcpy((char *)whole + at, part, part_size);
}

bool tile_system(const dp_system *cell, int n, tile_order order, dp_system *tiled)
{
    *tiled = tile_shape(cell, n);
    if (!tiled->nloc || !dp_system_allocate(tiled))
        return false;
    if (!tile_list(cell, n, order, tiled->nlist)) {
        dp_system_free(tiled);
        return false;
    }
    dp_sizes whole = dp_sizes_of(tiled), part = dp_sizes_of(cell);
    repeat(tiled->net_deriv, whole.net_deriv, cell->net_deriv, part.net_deriv);
    repeat(tiled->in_deriv, whole.in_deriv, cell->in_deriv, part.in_deriv);
    repeat(tiled->rij, whole.rij, cell->rij, part.rij);
    return true;
}
