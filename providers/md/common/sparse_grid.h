/* The grid for a search box that is mostly empty, as with a droplet or a distant atom.
 *
 * A full grid has storage in proportion to the atoms, so its cells grow with the box, and the atoms
 * crowd into a few. The cells of a sparse grid follow from the cutoff instead. Its columns are
 * short, and stand on each other. Only those that have atoms get storage, through a hash table.
 * Floats hold coordinates only from a column's corner, so a large box needs no more room for
 * rounding.
 *
 * Which grid is used follows from the box and the anchors alone. No result depends on the table's
 * size, or on which entry a column takes. */
#ifndef PROVIDERS_MD_COMMON_SPARSE_GRID_H
#define PROVIDERS_MD_COMMON_SPARSE_GRID_H

#include "providers/md/common/cells.h"
#include "providers/runtime/common/hash.h"

/* In a liquid, a column of this many cells has about 16 clusters. */
enum { SPARSE_HEIGHT = 127 };

/* A column's key has this many bits for each of x and y, and for z. */
enum { KEY_BITS_ACROSS = 22, KEY_BITS_UP = 20 };

/* The width of a column whose clusters are about as tall as they are wide, in a liquid. Models with
 * fewer particles to a volume have longer cutoffs. */
CBR_INLINE double sparse_width(double cutoff)
{
    return fmax(cutoff / 2, 0.4);
}

/* Whether a full grid's cells are so large that a sparse one could be worth its cost. */
CBR_INLINE bool is_coarse(const md_cells *full, double cutoff)
{
    vec3 ratios = vec3_scale(full->spacing, 1 / sparse_width(cutoff));
    return fmax(ratios.x, 1.0) * fmax(ratios.y, 1.0) * fmax(ratios.z * CLUSTER_ATOMS, 1.0) > 4;
}

/* Large cells suit a gas, so a coarse grid is given up only if it is crowded. A sample of the atoms
 * tells. Among 8 sqrt(N) of them, drawn with replacement, the pairs that share a cell are about 32
 * times the atoms in an average atom's cell. */
CBR_INLINE int32_t crowding_draws(int32_t atoms)
{
    return (int32_t)(8 * sqrt((double)atoms));
}

CBR_INLINE int32_t drawn_cell(const md_cells *full, const vec3 *positions, int32_t atoms,
                              int32_t draw)
{
    return full_cell_of(full, in_search_box(full, positions[hash_below((cbr_word)draw, atoms)]));
}

CBR_INLINE bool is_crowded(int32_t pairs_sharing_a_cell)
{
    const int32_t most_atoms_in_a_cell = 6;
    return pairs_sharing_a_cell > 32 * most_atoms_in_a_cell;
}

CBR_INLINE int32_t sparse_cells_along(double extent, double width, int32_t most)
{
    return (int32_t)fmin(ceil(extent / width), (double)most);
}

CBR_INLINE md_cells sparse_cells(const md_cells *full, double cutoff)
{
    /* Fixed-point coordinates wrap round in this distance. A column is at most a quarter of it, so
     * that they still tell where an atom within reach lies from the column's corner. */
    double period = 0x1p32 / full->fixed_per_nm;
    double width = sparse_width(cutoff);
    double thickness = fmin(width / CLUSTER_ATOMS, period / 4 / (SPARSE_HEIGHT + 1));
    md_cells cells = *full;
    cells.sparse = true;
    cells.counts[0] = sparse_cells_along(cells.extent.x, width, (1 << KEY_BITS_ACROSS) - 1);
    cells.counts[1] = sparse_cells_along(cells.extent.y, width, (1 << KEY_BITS_ACROSS) - 1);
    cells.counts[2] = sparse_cells_along(cells.extent.z, thickness, SPARSE_HEIGHT << KEY_BITS_UP);
    cells.height = smaller(cells.counts[2], SPARSE_HEIGHT);
    cells.reach = (float)list_radius(cells.extent, cutoff, cells.buffer, period);
    measure_cells(&cells);
    return cells;
}

CBR_INLINE int32_t sparse_cell_along(double coordinate, double spacing, int32_t count)
{
    return (int32_t)fmax(0.0, fmin(floor(coordinate / spacing), count - 1.0));
}

/* Sets `z` to the position's cell within the column. */
CBR_INLINE md_column sparse_column_of(const md_cells *cells, vec3 position, int32_t *z)
{
    int32_t up = sparse_cell_along(position.z, cells->spacing.z, cells->counts[2]);
    md_column column = {sparse_cell_along(position.x, cells->spacing.x, cells->counts[0]),
                        sparse_cell_along(position.y, cells->spacing.y, cells->counts[1]),
                        up / cells->height};
    *z = up % cells->height;
    return column;
}

/* The cell from whose corner a column's floats are measured. In a full grid that is the first. */
CBR_INLINE void corner_cell(bool sparse, md_column column, int32_t corner[3])
{
    corner[0] = sparse ? column.x : 0;
    corner[1] = sparse ? column.y : 0;
    corner[2] = sparse ? column.z * SPARSE_HEIGHT : 0;
}

CBR_INLINE vec3 corner_of(const md_cells *cells, md_column column)
{
    int32_t corner[3];
    corner_cell(cells->sparse, column, corner);
    return vec3_of(corner[0] * cells->spacing.x, corner[1] * cells->spacing.y,
                   corner[2] * cells->spacing.z);
}

/* The columns that have atoms, with linear probing. A column's index is that of its entry. */
typedef struct md_column_table {
    cbr_word *keys; /* 0 for an empty entry */
    int32_t size;   /* the list has room for this many columns, of either grid */
} md_column_table;

/* Probes grow long beyond this, so the table must grow. */
CBR_INLINE int32_t most_occupied(const md_column_table *table)
{
    return table->size / 4 * 3;
}

CBR_INLINE int32_t cell_capacity(int32_t atoms, int32_t columns)
{
    return larger(most_full_cells(atoms), columns * (SPARSE_HEIGHT + 1));
}

CBR_INLINE cbr_word key_of(md_column column)
{
    cbr_word across = (cbr_word)column.x << KEY_BITS_ACROSS | (cbr_word)column.y;
    return (across << KEY_BITS_UP | (cbr_word)column.z) + 1;
}

CBR_INLINE md_column column_of_key(cbr_word key)
{
    cbr_word across = (key - 1) >> KEY_BITS_UP;
    md_column column = {(int32_t)(across >> KEY_BITS_ACROSS),
                        (int32_t)(across % (1 << KEY_BITS_ACROSS)),
                        (int32_t)((key - 1) % (1 << KEY_BITS_UP))};
    return column;
}

/* Returns the key's entry, or the empty one that it would take. */
CBR_INLINE int32_t find_entry(const md_column_table *table, cbr_word key)
{
    int32_t entry = hash_below(key, table->size);
    while (table->keys[entry] && table->keys[entry] != key)
        entry = next_probe(entry, table->size);
    return entry;
}

enum { NO_COLUMN = -1 };

/* Returns a column's index in a sparse grid, or NO_COLUMN if it has no atoms. */
CBR_INLINE int32_t find_column(const md_column_table *table, md_column column)
{
    int32_t entry = find_entry(table, key_of(column));
    return table->keys[entry] ? entry : NO_COLUMN;
}

#endif
