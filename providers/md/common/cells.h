/* The grid on which neighbours are searched for. It covers the search box: the rectangular unit
 * cell of a periodic system, or the bounding box of any other.
 *
 * The box is cut into upright columns, and those into thin cells. Atoms are sorted by column, cell
 * and index, and an atom's place in that order is its slot. Each column begins at a multiple of
 * eight slots, so eight in a row are a cluster: a compact group, perhaps with padding at its
 * end.
 *
 * This file has the full grid, whose columns are as tall as the box and all have storage. Where the
 * box is mostly empty, the grid of sparse_grid.h takes its place. */
#ifndef PROVIDERS_MD_COMMON_CELLS_H
#define PROVIDERS_MD_COMMON_CELLS_H

#include "providers/md/common/layout.h"

/* The pair list reaches this far beyond the cutoff, in nm. A wider buffer means fewer searches but
 * more pairs in each step. Both pair loops prune the list, and do best from 0.2 to 0.24 nm. */
#define LIST_BUFFER 0.22

enum { CLUSTER_ATOMS = 8, NO_ATOM = -1 };

/* A full grid has at most this many columns and cells, in any box. */
CBR_INLINE int32_t most_full_columns(int32_t atoms)
{
    return atoms / 64 + 256;
}

CBR_INLINE int32_t most_full_cells(int32_t atoms)
{
    return 2 * (atoms + most_full_columns(atoms));
}

/* Each column may end in a cluster that is not full. */
CBR_INLINE int32_t cluster_capacity(int32_t atoms, int32_t columns)
{
    return atoms / CLUSTER_ATOMS + smaller(columns, atoms);
}

/* A column's place in the grid. In a full grid, z is 0. */
typedef struct __attribute__((aligned(16))) md_column {
    int32_t x, y, z;
} md_column;

/* How far a box vector leans along an axis. The whole cells are kept apart from the rest, since a
 * float would lose too many digits of their sum in a large box. */
typedef struct md_lean {
    int32_t cells;
    float rest;
} md_lean;

typedef struct md_cells {
    md_box box;  /* all zero unless it is periodic */
    vec3 origin; /* of the search box */
    int32_t periodic;
    int32_t counts[3]; /* of cells, across the search box */
    float widths[3];
    float per_width[3];
    float buffer;
    float reach; /* the list's radius: the cutoff, the buffer, and room for rounding */
    double search_trigger_square; /* an atom this far from its anchor calls for a search */

    /* The pair loop's coordinates are 32-bit fixed point. They wrap round, but the difference of
     * two that are near each other is exact, however far out they are. */
    double fixed_per_nm;

    int32_t sparse;
    int32_t height; /* the cells in a column */
    md_lean b_along_x, c_along_x, c_along_y;
    vec3 extent;  /* of the search box */
    vec3 spacing; /* the widths, before they were rounded */
} md_cells;

CBR_INLINE int32_t cells_along(double extent, double width, int32_t most)
{
    return (int32_t)fmax(1.0, fmin(rint(extent / width), (double)most));
}

CBR_INLINE md_lean lean_of(double offset, double spacing)
{
    double cells = rint(offset / spacing);
    md_lean lean = {(int32_t)cells, (float)(offset - cells * spacing)};
    return lean;
}

/* Sets what follows from the box, the extent and the counts. */
CBR_INLINE void measure_cells(md_cells *cells)
{
    const double extents[3] = {cells->extent.x, cells->extent.y, cells->extent.z};
    double spacing[3];
    for (int axis = 0; axis < 3; axis++) {
        spacing[axis] = extents[axis] / cells->counts[axis];
        cells->widths[axis] = (float)spacing[axis];
        cells->per_width[axis] = (float)(cells->counts[axis] / extents[axis]);
    }
    cells->spacing = vec3_of(spacing[0], spacing[1], spacing[2]);
    cells->b_along_x = lean_of(cells->box.b.x, spacing[0]);
    cells->c_along_x = lean_of(cells->box.c.x, spacing[0]);
    cells->c_along_y = lean_of(cells->box.c.y, spacing[1]);
}

/* `span` is the largest coordinate that the search holds in a float. */
CBR_INLINE double list_radius(vec3 extent, double cutoff, double buffer, double span)
{
    return fmin(cutoff, sqrt(vec3_dot(extent, extent))) + buffer + 0x1p-20 * span;
}

CBR_INLINE md_cells cells_over(vec3 extent, int32_t atoms, double cutoff, double buffer)
{
    /* Columns stay narrow in a box that is partly empty, in case its atoms are all in one place. */
    int32_t columns = most_full_columns(atoms);
    double width = fmin(cbrt(CLUSTER_ATOMS * extent.x * extent.y * extent.z / atoms), 0.6);
    double across = fmax(width, sqrt(extent.x * extent.y / columns));
    md_cells cells = {{{0}}};
    cells.extent = extent;
    cells.counts[0] = cells_along(extent.x, across, columns);
    cells.counts[1] = cells_along(extent.y, across, columns / cells.counts[0]);
    cells.counts[2] = cells_along(extent.z, width / CLUSTER_ATOMS,
                                  most_full_cells(atoms) / (cells.counts[0] * cells.counts[1]) - 1);
    cells.height = cells.counts[2];

    buffer = isinf(cutoff) ? 2 : fmin(buffer, cutoff / 4);
    double reach = list_radius(extent, cutoff, buffer, sqrt(vec3_dot(extent, extent)));
    cells.buffer = (float)buffer;
    cells.reach = (float)reach;
    cells.search_trigger_square = buffer * buffer / 4;
    cells.fixed_per_nm = 0x1p26;
    while ((reach + buffer) * cells.fixed_per_nm > 0x1p30)
        cells.fixed_per_nm /= 2;
    return cells;
}

CBR_INLINE md_cells cells_in_box(const md_box *box, int32_t atoms, double cutoff, double buffer)
{
    md_cells cells = cells_over(vec3_of(box->a.x, box->b.y, box->c.z), atoms, cutoff, buffer);
    cells.box = *box;
    cells.periodic = true;
    measure_cells(&cells);
    return cells;
}

CBR_INLINE md_cells cells_around(vec3 low, vec3 high, int32_t atoms, double cutoff, double buffer)
{
    md_cells cells =
        cells_over(vec3_add(vec3_sub(high, low), vec3_of(0.1, 0.1, 0.1)), atoms, cutoff, buffer);
    cells.origin = low;
    measure_cells(&cells);
    return cells;
}

CBR_INLINE vec3 in_search_box(const md_cells *cells, vec3 position)
{
    return cells->periodic ? wrapped_into_box(&cells->box, position)
                           : vec3_sub(position, cells->origin);
}

/* The cell may lie outside the search box. */
CBR_INLINE int32_t cell_index(const md_cells *cells, int axis, float coordinate)
{
    return (int32_t)floorf(coordinate * cells->per_width[axis]);
}

CBR_INLINE int32_t cell_within(const md_cells *cells, int axis, float coordinate)
{
    return larger(0, smaller(cell_index(cells, axis, coordinate), cells->counts[axis] - 1));
}

/* Arrays over cells have one more entry at the top of each column, for where the column ends. */
CBR_INLINE int32_t first_cell_of(const md_cells *cells, int32_t column_index)
{
    return column_index * (cells->height + 1);
}

CBR_INLINE int32_t full_column_index(const md_cells *cells, int32_t x, int32_t y)
{
    return x * cells->counts[1] + y;
}

CBR_INLINE md_column full_column_at(const md_cells *cells, int32_t index)
{
    md_column column = {index / cells->counts[1], index % cells->counts[1], 0};
    return column;
}

CBR_INLINE int32_t full_cell_of(const md_cells *cells, vec3 position)
{
    int32_t column = full_column_index(cells, cell_within(cells, 0, (float)position.x),
                                       cell_within(cells, 1, (float)position.y));
    return first_cell_of(cells, column) + cell_within(cells, 2, (float)position.z);
}

CBR_INLINE bool needs_search(const md_cells *cells, vec3 position, vec3 anchor)
{
    vec3 displacement = vec3_sub(position, anchor);
    return !(vec3_dot(displacement, displacement) <= cells->search_trigger_square);
}

typedef struct md_fixed3 {
    uint32_t x, y, z;
} md_fixed3;

CBR_INLINE md_fixed3 fixed3_of(const md_cells *cells, vec3 v)
{
    md_fixed3 fixed = {(uint32_t)llrint(v.x * cells->fixed_per_nm),
                       (uint32_t)llrint(v.y * cells->fixed_per_nm),
                       (uint32_t)llrint(v.z * cells->fixed_per_nm)};
    return fixed;
}

CBR_INLINE md_fixed3 fixed3_add(md_fixed3 a, md_fixed3 b)
{
    md_fixed3 sum = {a.x + b.x, a.y + b.y, a.z + b.z};
    return sum;
}

CBR_INLINE vec3 fixed3_separation(const md_cells *cells, md_fixed3 from, md_fixed3 to)
{
    vec3 units =
        vec3_of((int32_t)(to.x - from.x), (int32_t)(to.y - from.y), (int32_t)(to.z - from.z));
    return vec3_scale(units, 1 / cells->fixed_per_nm);
}

/* What the search decided for an atom. */
typedef struct __attribute__((aligned(16))) md_placement {
    md_fixed3 wrap_shift;
    int32_t slot;
} md_placement;

/* The pair loop reads an atom's position and charge in one load. */
typedef struct __attribute__((aligned(16))) md_posq {
    md_fixed3 position;
    float charge;
} md_posq;

#endif
