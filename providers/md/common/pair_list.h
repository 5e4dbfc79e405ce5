/* The pair list. A cluster's eight atoms are its i-atoms, and its row is its list of j-atoms:
 * single atoms, each in one periodic image, with a mask of the i-atoms that it interacts with. The
 * mask leaves out the excluded ones, and may leave out those beyond the list's radius.
 *
 * A pair is listed once: under the atom that comes first in the order of columns and slots, with
 * that order carried on through the images. */
#ifndef PROVIDERS_MD_COMMON_PAIR_LIST_H
#define PROVIDERS_MD_COMMON_PAIR_LIST_H

#include "providers/md/common/cells.h"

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

/* This is the bounding box of a cluster's anchors, within the search box. */
typedef struct md_cluster {
    float low[3], high[3];
    int32_t column[2];
    int32_t first_slot;
} md_cluster;

/* The columns round a cluster, in the images that are shifted by one multiple of c. */
typedef struct md_layer {
    int32_t c;
    int32_t first_y;
    int32_t rows;
    int32_t strips; /* 0 if the layer is out of reach */
} md_layer;

/* The slots of one column's image that may be within reach. */
typedef struct md_strip {
    int32_t begin, end;
    uint32_t code;
} md_strip;

/* `index` must be at least -2 * count. */
CBR_INLINE int32_t image_of_column(int32_t index, int32_t count)
{
    return (int32_t)((uint32_t)(index + 2 * count) / (uint32_t)count) - 2;
}

/* How far along x the image of row `y` lies, in a layer. */
CBR_INLINE float row_offset(const md_cells *cells, int32_t y, int c)
{
    return (float)image_of_column(y, cells->counts[1]) * (float)cells->box.b.x +
           (float)c * (float)cells->box.c.x;
}

CBR_INLINE md_layer layer_around(const md_cells *cells, const md_cluster *cluster, int c)
{
    md_layer layer = {c, 0, 0, 0};
    float reach = cells->reach;
    float height = (float)cells->box.c.z;
    bool near = c < 0 ? cluster->low[2] < reach : cluster->high[2] + reach > height;
    if (c != 0 && !(cells->periodic && near))
        return layer;
    float offset = (float)c * (float)cells->box.c.y;
    int32_t last_y = cell_index(cells, 1, cluster->high[1] + reach - offset);
    int32_t across = cell_index(cells, 0, cluster->high[0] - cluster->low[0] + 2 * reach) + 2;
    layer.first_y = cell_index(cells, 1, cluster->low[1] - reach - offset);
    if (!cells->periodic) {
        layer.first_y = larger(layer.first_y, 0);
        last_y = smaller(last_y, cells->counts[1] - 1);
        across = smaller(across, cells->counts[0] - cluster->column[0]);
    }

    /* Columns before the cluster's own are never searched, so unless the box leans, half remain. */
    float lean = fminf(row_offset(cells, layer.first_y, c), row_offset(cells, last_y, c));
    int32_t last_x = cell_index(cells, 0, cluster->high[0] + reach - lean);
    layer.rows = last_y - layer.first_y + 1;
    layer.strips = layer.rows * smaller(across, larger(last_x - cluster->column[0] + 1, 0));
    return layer;
}

CBR_INLINE float gap_to_column(const md_cells *cells, const md_cluster *cluster, int axis,
                               int32_t index, float offset)
{
    float start = (float)index * cells->widths[axis] + offset;
    float below = cluster->low[axis] - start - cells->widths[axis];
    float above = start - cluster->high[axis];
    float gap = below > above ? below : above;
    return gap > 0 ? gap : 0;
}

/* `index` is below layer->strips, and `starts` has each cell's first slot. */
CBR_INLINE md_strip strip_of(const md_cells *cells, const md_cluster *cluster,
                             const md_layer *layer, int32_t index, const int32_t *starts)
{
    const md_strip none = {0, 0, 0};
    float c = (float)layer->c;
    int32_t y = layer->first_y + index % layer->rows;
    int32_t b = image_of_column(y, cells->counts[1]);
    float offset = row_offset(cells, y, layer->c);
    int32_t first_x = cell_index(cells, 0, cluster->low[0] - cells->reach - offset);
    int32_t x = larger(first_x, cluster->column[0]) + index / layer->rows;
    bool own_column = x == cluster->column[0] && y == cluster->column[1];
    if ((x == cluster->column[0] && y < cluster->column[1]) || (own_column && layer->c < 0))
        return none;

    float gap_x = gap_to_column(cells, cluster, 0, x, offset);
    float gap_y = gap_to_column(cells, cluster, 1, y, c * (float)cells->box.c.y);
    float left = cells->reach * cells->reach - gap_x * gap_x - gap_y * gap_y;
    if (left < 0)
        return none;
    float rise = sqrtf(left);
    float floor_level = c * (float)cells->box.c.z;
    int32_t bottom = larger(cell_index(cells, 2, cluster->low[2] - rise - floor_level), 0);
    int32_t top =
        smaller(cell_index(cells, 2, cluster->high[2] + rise - floor_level) + 1, cells->counts[2]);
    if (bottom >= top)
        return none;

    int32_t a = image_of_column(x, cells->counts[0]);
    starts += first_cell_of(cells, x - a * cells->counts[0], y - b * cells->counts[1]);
    md_strip strip = {starts[bottom], starts[top], image_code(a, b, layer->c)};
    if (own_column && layer->c == 0)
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
