/* Lists one cluster's j-atoms. The columns within the list's radius each give a strip of slots,
 * which are tested against the eight i-atoms a vector at a time. Exclusions are looked up only for
 * a j-atom whose index lies within the span of an i-atom's excluded partners. */
#include "providers/md/cpu/simulation.h"

enum { LANES = 16 }; /* the list's arrays by slot have this much room beyond their end */

typedef struct row_search {
    const pair_list *list;
    const md_csr *exclusions;
    md_cluster cluster;
    md_span spans[CLUSTER_ATOMS];
    uint32_t *entries;
    uint8_t *masks;
    int32_t length;
} row_search;

static void measure_cluster(row_search *row)
{
    const pair_list *list = row->list;
    md_cluster *cluster = &row->cluster;
    for (int axis = 0; axis < 3; axis++) {
        const float *anchors = list->anchors[axis] + cluster->first_slot;
        cluster->low[axis] = cluster->high[axis] = anchors[0];
        for (int i = 1; i < CLUSTER_ATOMS; i++) {
            cluster->low[axis] = fminf(cluster->low[axis], anchors[i]);
            cluster->high[axis] = fmaxf(cluster->high[axis], anchors[i]);
        }
    }
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        row->spans[i] = span_of_exclusions(row->exclusions, list->atoms[cluster->first_slot + i]);
}

/* Finds, for LANES slots from `first`, which i-atoms are near and which may be excluded. */
CBR_INLINE void test_slots(const row_search *row, int32_t first, const float shift[3],
                           uint32_t *restrict near, uint32_t *restrict suspects)
{
    const pair_list *list = row->list;
    const float *xs = list->anchors[0] + first;
    const float *ys = list->anchors[1] + first;
    const float *zs = list->anchors[2] + first;
    const int32_t *atoms = list->atoms + first;
    float limit = list->cells.reach * list->cells.reach;
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        float x = list->anchors[0][row->cluster.first_slot + i] - shift[0];
        float y = list->anchors[1][row->cluster.first_slot + i] - shift[1];
        float z = list->anchors[2][row->cluster.first_slot + i] - shift[2];
        md_span span = row->spans[i];
        uint32_t bit = 1U << i;
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            float dx = xs[lane] - x, dy = ys[lane] - y, dz = zs[lane] - z;
            near[lane] |= dx * dx + dy * dy + dz * dz < limit ? bit : 0;
            suspects[lane] |= span_holds(span, atoms[lane]) ? bit : 0;
        }
    }
}

/* What takes a strip's anchors to where they lie from the cluster's corner. */
static vec3 shift_of(const row_search *row, md_strip strip)
{
    const md_cells *cells = &row->list->cells;
    vec3 image = image_shift(&cells->box, (int)strip.code);
    if (!cells->sparse)
        return image;
    return vec3_add(
        image, vec3_sub(corner_of(cells, strip.column), corner_of(cells, row->cluster.column)));
}

/* This loop is the search's hottest. By itself, it need not share registers with the geometry. */
__attribute__((noinline)) static void search_strip(row_search *row, md_strip strip)
{
    const pair_list *list = row->list;
    int32_t first_slot = row->cluster.first_slot;
    int32_t last = list->row_capacity - 1;
    int32_t length = row->length;
    uint32_t *entries = row->entries;
    uint8_t *masks = row->masks;
    vec3 image = shift_of(row, strip);
    const float shift[3] = {(float)image.x, (float)image.y, (float)image.z};
    for (int32_t first = strip.begin; first < strip.end; first += LANES) {
        uint32_t near[LANES] = {0};
        uint32_t suspects[LANES] = {0};
        test_slots(row, first, shift, near, suspects);
        for (int32_t lane = 0; lane < smaller(LANES, strip.end - first); lane++) {
            uint32_t entry = strip.code << SLOT_BITS | (uint32_t)(first + lane);
            uint32_t mask = near[lane] & earlier_atoms(first_slot, entry);
            if (mask & suspects[lane])
                mask ^= excluded_among(row->exclusions, list->atoms + first_slot,
                                       mask & suspects[lane], list->atoms[first + lane]);
            /* Storing every candidate spares a branch that cannot be predicted. */
            entries[smaller(length, last)] = entry;
            masks[smaller(length, last)] = (uint8_t)mask;
            length += mask != 0;
        }
    }
    row->length = length;
}

static void search_layer(row_search *row, int c)
{
    const pair_list *list = row->list;
    md_layer layer = layer_around(&list->cells, &row->cluster, c);
    for (int32_t z = layer.first_z; z < layer.end_z; z++) {
        for (int32_t i = 0; i < layer.strips; i++) {
            md_strip strip = strip_of(&list->cells, &row->cluster, &layer, z, i, &list->table,
                                      list->cell_starts);
            if (strip.begin < strip.end)
                search_strip(row, strip);
        }
    }
}

void KERNEL_NAME(list_row)(cpu_simulation *self, int32_t cluster)
{
    const pair_list *list = &self->list;
    size_t start = (size_t)cluster * (size_t)list->row_capacity;
    row_search row = {
        .list = list,
        .exclusions = &self->model->nonbonded->exclusions,
        .cluster = cluster_in(list->columns[cluster], cluster * CLUSTER_ATOMS, list->cells.sparse),
        .entries = list->entries + start,
        .masks = list->masks + start};
    measure_cluster(&row);
    for (int c = -1; c <= 1; c++)
        search_layer(&row, c);
    list->lengths[cluster] = row.length;
}
