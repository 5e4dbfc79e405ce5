/* The pair list. A cluster's eight atoms are its i-atoms, and its row is its list of j-atoms:
 * single atoms, each in one periodic image, with a mask of the i-atoms that it interacts with. The
 * mask leaves out the excluded ones, and may leave out those beyond the list's radius.
 *
 * A pair is listed once: under the atom that comes first in the order of columns and slots, with
 * that order carried on through the images. */
#ifndef PROVIDERS_MD_COMMON_PAIR_LIST_H
#define PROVIDERS_MD_COMMON_PAIR_LIST_H

#include "providers/md/common/sparse_grid.h"

/* An entry is a slot, and above it the code of an image: 0 to 3 times a, -2 to 2 times b, and -1
 * to 1 times c. A reduced box of at least twice the cutoff needs no others. */
enum { SLOT_BITS = 26, SLOT_MASK = (1 << SLOT_BITS) - 1, IMAGE_CODES = 60 };

CBR_INLINE uint32_t image_code(int a, int b, int c)
{
    return (uint32_t)(a + 4 * (b + 2) + 20 * (c + 1));
}

CBR_INLINE vec3 image_shift(const md_box *box, int code)
{
    int a = code % 4, b = code / 4 % 5 - 2, c = code / 20 - 1;
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(box->a, a), box->b, b), box->c, c);
}

/* This is the bounding box of a cluster's anchors, from the corner of its corner_cell(). */
typedef struct md_cluster {
    float low[3], high[3];
    int32_t corner[3];
    int32_t first_slot;
    md_column column;
    bool sparse; /* the grid's; here a kernel can make it a constant */
} md_cluster;

/* The bounds are left to be set. If `sparse` is a constant false, so is all that follows from z. */
CBR_INLINE md_cluster cluster_in(md_column column, int32_t first_slot, bool sparse)
{
    md_cluster cluster = {{0}};
    corner_cell(sparse, column, cluster.corner);
    cluster.first_slot = first_slot;
    cluster.column = column;
    cluster.column.z = sparse ? column.z : 0;
    cluster.sparse = sparse;
    return cluster;
}

/* The columns round a cluster, in the images that are shifted by one multiple of c. */
typedef struct md_layer {
    int32_t c;
    int32_t first_y;
    int32_t rows;
    int32_t first_z, end_z; /* of columns; they are equal if the layer is out of reach */
    int32_t strips;         /* at each z */
} md_layer;

/* The slots of one column's image that may be within reach. */
typedef struct md_strip {
    int32_t begin, end;
    uint32_t code;
    md_column column;
} md_strip;

/* `index` must be at least -2 * count. */
CBR_INLINE int32_t image_of_column(int32_t index, int32_t count)
{
    return (int32_t)((uint32_t)(index + 2 * count) / (uint32_t)count) - 2;
}

CBR_INLINE md_lean lean_times(md_lean lean, int32_t times)
{
    md_lean product = {times * lean.cells, (float)times * lean.rest};
    return product;
}

/* How far along x the image of row `y` lies, in a layer. */
CBR_INLINE md_lean row_lean(const md_cells *cells, int32_t y, int c)
{
    md_lean by_b = lean_times(cells->b_along_x, image_of_column(y, cells->counts[1]));
    md_lean by_c = lean_times(cells->c_along_x, c);
    md_lean sum = {by_b.cells + by_c.cells, by_b.rest + by_c.rest};
    return sum;
}

CBR_INLINE md_lean layer_height(const md_cells *cells, int c)
{
    md_lean height = {c * cells->counts[2], 0};
    return height;
}

/* The first and the last cell within `distance` of a cluster, in an image that lies `lean` along
 * the axis. They may be outside the search box. */
CBR_INLINE int32_t lowest_cell(const md_cells *cells, const md_cluster *cluster, int axis,
                               float distance, md_lean lean)
{
    return cluster->corner[axis] - lean.cells +
           cell_index(cells, axis, cluster->low[axis] - distance - lean.rest);
}

CBR_INLINE int32_t highest_cell(const md_cells *cells, const md_cluster *cluster, int axis,
                                float distance, md_lean lean)
{
    return cluster->corner[axis] - lean.cells +
           cell_index(cells, axis, cluster->high[axis] + distance - lean.rest);
}

CBR_INLINE md_layer layer_around(const md_cells *cells, const md_cluster *cluster, int c)
{
    md_layer layer = {c, 0, 0, 0, 0, 0};
    float reach = cells->reach;
    int32_t bottom = larger(lowest_cell(cells, cluster, 2, reach, layer_height(cells, c)), 0);
    int32_t top = smaller(highest_cell(cells, cluster, 2, reach, layer_height(cells, c)),
                          cells->counts[2] - 1);
    if (bottom > top || (c != 0 && !cells->periodic))
        return layer;
    layer.first_z = cluster->sparse ? bottom / SPARSE_HEIGHT : 0;
    layer.end_z = cluster->sparse ? top / SPARSE_HEIGHT + 1 : 1;

    md_lean lean = lean_times(cells->c_along_y, c);
    int32_t last_y = highest_cell(cells, cluster, 1, reach, lean);
    int32_t across = cell_index(cells, 0, cluster->high[0] - cluster->low[0] + 2 * reach) + 2;
    layer.first_y = lowest_cell(cells, cluster, 1, reach, lean);
    if (!cells->periodic) {
        layer.first_y = larger(layer.first_y, 0);
        last_y = smaller(last_y, cells->counts[1] - 1);
        across = smaller(across, cells->counts[0] - cluster->column.x);
    }

    /* Columns before the cluster's own are never searched, so unless the box leans, half remain. */
    int32_t last_x =
        larger(highest_cell(cells, cluster, 0, reach, row_lean(cells, layer.first_y, c)),
               highest_cell(cells, cluster, 0, reach, row_lean(cells, last_y, c)));
    layer.rows = last_y - layer.first_y + 1;
    layer.strips = layer.rows * smaller(across, larger(last_x - cluster->column.x + 1, 0));
    return layer;
}

CBR_INLINE float gap_to_column(const md_cells *cells, const md_cluster *cluster, int axis,
                               int32_t index, md_lean lean)
{
    float start =
        (float)(index + lean.cells - cluster->corner[axis]) * cells->widths[axis] + lean.rest;
    float below = cluster->low[axis] - start - cells->widths[axis];
    float above = start - cluster->high[axis];
    float gap = below > above ? below : above;
    return gap > 0 ? gap : 0;
}

/* Whether the pairs with a column of layer `c` are listed under that column's atoms instead. Its x
 * is never less than that of the cluster's `own`. */
CBR_INLINE bool comes_before(md_column column, int c, md_column own)
{
    if (column.x != own.x || column.y != own.y)
        return column.x == own.x && column.y < own.y;
    return c < 0 || (c == 0 && column.z < own.z);
}

/* `z` is from layer->first_z up to its end_z, `index` is below layer->strips, and `starts` has each
 * cell's first slot. */
CBR_INLINE md_strip strip_of(const md_cells *cells, const md_cluster *cluster,
                             const md_layer *layer, int32_t z, int32_t index,
                             const md_column_table *table, const int32_t *starts)
{
    const md_strip none = {0, 0, 0, {0, 0, 0}};
    const md_column own = cluster->column;
    int32_t c = layer->c, y = layer->first_y + index % layer->rows;
    md_lean lean = row_lean(cells, y, c);
    int32_t x =
        larger(lowest_cell(cells, cluster, 0, cells->reach, lean), own.x) + index / layer->rows;
    md_column column = {x, y, z};
    if (comes_before(column, c, own))
        return none;

    float gap_x = gap_to_column(cells, cluster, 0, x, lean);
    float gap_y = gap_to_column(cells, cluster, 1, y, lean_times(cells->c_along_y, c));
    float left = cells->reach * cells->reach - gap_x * gap_x - gap_y * gap_y;
    if (left < 0)
        return none;
    float rise = sqrtf(left);
    md_lean base = {layer_height(cells, c).cells + z * cells->height, 0};
    int32_t bottom = larger(lowest_cell(cells, cluster, 2, rise, base), 0);
    int32_t top = smaller(highest_cell(cells, cluster, 2, rise, base) + 1, cells->height);
    if (bottom >= top)
        return none;

    int32_t a = image_of_column(x, cells->counts[0]), b = image_of_column(y, cells->counts[1]);
    column.x -= a * cells->counts[0];
    column.y -= b * cells->counts[1];
    int32_t found =
        cluster->sparse ? find_column(table, column) : full_column_index(cells, column.x, column.y);
    if (found == NO_COLUMN)
        return none;
    starts += first_cell_of(cells, found);
    md_strip strip = {starts[bottom], starts[top], image_code(a, b, c), column};
    if (c == 0 && x == own.x && y == own.y && z == own.z)
        strip.begin = cluster->first_slot + 1;
    return strip;
}

/* The rank is below CLUSTER_ATOMS only if the entry is one of the cluster's own atoms. */
CBR_INLINE uint32_t rank_in_cluster(int32_t first_slot, uint32_t entry)
{
    return entry - (image_code(0, 0, 0) << SLOT_BITS) - (uint32_t)first_slot;
}

/* The cluster's atoms that come before an entry, and so may be paired with it. */
CBR_INLINE uint32_t earlier_atoms(int32_t first_slot, uint32_t entry)
{
    uint32_t rank = rank_in_cluster(first_slot, entry);
    return rank < CLUSTER_ATOMS ? (1U << rank) - 1 : (1U << CLUSTER_ATOMS) - 1;
}

/* The range of indices that holds all of an atom's excluded partners. Most atoms fall outside it,
 * and need no look-up. */
typedef struct md_span {
    uint32_t first, length;
} md_span;

CBR_INLINE md_span span_of_exclusions(const md_csr *exclusions, int32_t atom)
{
    md_span span = {0, 0};
    if (atom != NO_ATOM && exclusions->starts[atom] < exclusions->starts[atom + 1]) {
        span.first = (uint32_t)exclusions->items[exclusions->starts[atom]];
        span.length =
            (uint32_t)exclusions->items[exclusions->starts[atom + 1] - 1] - span.first + 1;
    }
    return span;
}

CBR_INLINE bool span_holds(md_span span, int32_t atom)
{
    return (uint32_t)atom - span.first < span.length;
}

/* Those of the `suspects` among the cluster's `atoms` that are excluded from `other`. */
CBR_INLINE uint32_t excluded_among(const md_csr *exclusions, const int32_t *atoms,
                                   uint32_t suspects, int32_t other)
{
    uint32_t excluded = 0;
    while (suspects) {
        int i = bit_length(suspects) - 1;
        suspects ^= 1U << i;
        excluded |= (uint32_t)row_holds(exclusions, atoms[i], other) << i;
    }
    return excluded;
}

#endif
