/* Lists one cluster's tiles. The columns within the list's radius each give a strip of slots, and
 * each cluster in a strip is measured against the eight i-atoms, which fill a vector. */
#include "providers/md/cpu/kernels/lanes.h"
#include "providers/md/cpu/simulation.h"

enum { SUSPECT_PLACES = 256 };

typedef struct row_search {
    const pair_list *list;
    const md_csr *exclusions;
    md_cluster cluster;
    pair_tile *tiles;
    int32_t length;

    /* The excluded pairs, as a tile's masks, by the other cluster's number. Clusters share places,
     * so a pair that is marked here must still be looked up. Few are. */
    uint64_t suspects[SUSPECT_PLACES];
} row_search;

static void measure_cluster(row_search *row)
{
    md_cluster *cluster = &row->cluster;
    for (int axis = 0; axis < 3; axis++) {
        const float *anchors = row->list->anchors[axis] + cluster->first_slot;
        float low = anchors[0], high = low;
        for (int i = 1; i < CLUSTER_ATOMS; i++) {
            low = anchors[i] < low ? anchors[i] : low;
            high = anchors[i] > high ? anchors[i] : high;
        }
        cluster->low[axis] = low;
        cluster->high[axis] = high;
    }
}

static void mark_suspects(row_search *row)
{
    const md_csr *exclusions = row->exclusions;
    const int32_t *atoms = row->list->atoms + row->cluster.first_slot;
    for (uint32_t i = 0; i < CLUSTER_ATOMS && atoms[i] != NO_ATOM; i++) {
        for (int32_t k = exclusions->starts[atoms[i]]; k < exclusions->starts[atoms[i] + 1]; k++) {
            uint32_t slot = (uint32_t)row->list->placements[exclusions->items[k]].slot;
            row->suspects[slot / CLUSTER_ATOMS % SUSPECT_PLACES] |=
                (uint64_t)1 << (i * CLUSTER_ATOMS + slot % CLUSTER_ATOMS);
        }
    }
}

/* Takes the excluded pairs out of a tile's masks. Within a cluster, an i-atom keeps only the later
 * atoms, so that each pair counts once. */
static uint64_t wanted_pairs(const row_search *row, uint32_t entry, uint64_t masks)
{
    const uint64_t later_atoms = 0x0080C0E0F0F8FCFEU;
    const int32_t *own = row->list->atoms + row->cluster.first_slot;
    const int32_t *others = row->list->atoms + (entry & SLOT_MASK);
    if (rank_in_cluster(row->cluster.first_slot, entry) == 0)
        masks &= later_atoms;
    uint64_t suspects = masks & row->suspects[cluster_of_entry(entry) % SUSPECT_PLACES];
    for (; suspects; suspects &= suspects - 1) {
        int bit = __builtin_ctzll(suspects);
        if (row_holds(row->exclusions, own[bit / CLUSTER_ATOMS], others[bit % CLUSTER_ATOMS]))
            masks ^= (uint64_t)1 << bit;
    }
    return masks;
}

/* `own` has the i-atoms' anchors, less the image's shift. Padding is NaN, so it is never near. */
CBR_INLINE pair_tile measure_tile(const pair_list *list, const float own[3][LANES], uint32_t entry)
{
    const md_cells *cells = &list->cells;
    const float *xs = list->anchors[0] + (entry & SLOT_MASK);
    const float *ys = list->anchors[1] + (entry & SLOT_MASK);
    const float *zs = list->anchors[2] + (entry & SLOT_MASK);
    float limit = cells->reach * cells->reach, parts_per_nm = BUFFER_PARTS / cells->buffer;
    uint32_t found[LANES];
    EACH_LANE
    {
        uint32_t mask = 0;
        float nearest = limit;
#pragma GCC unroll 8
        for (int j = 0; j < CLUSTER_ATOMS; j++) {
            float x = own[0][lane] - xs[j], y = own[1][lane] - ys[j], z = own[2][lane] - zs[j];
            float square = x * x + y * y + z * z;
            mask |= square < limit ? 1U << j : 0;
            nearest = square < nearest ? square : nearest;
        }
        /* The radius includes the room for rounding, so this errs on the small side. */
        float gap = BUFFER_PARTS - (cells->reach - sqrtf(nearest)) * parts_per_nm;
        found[lane] = mask | (uint32_t)(mask ? (int32_t)(gap > 0 ? gap : 0) : NO_GAP) << 8;
    }
    pair_tile tile = {entry};
    EACH_LANE
    {
        tile.masks[lane] = (uint8_t)found[lane];
        tile.gaps[lane] = (uint8_t)(found[lane] >> 8);
    }
    return tile;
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
    vec3 image = shift_of(row, strip);
    const float shift[3] = {(float)image.x, (float)image.y, (float)image.z};
    float own[3][LANES];
    for (int axis = 0; axis < 3; axis++) {
        const float *anchors = list->anchors[axis] + row->cluster.first_slot;
        EACH_LANE own[axis][lane] = anchors[lane] - shift[axis];
    }
    for (int32_t slot = strip.begin & -CLUSTER_ATOMS; slot < strip.end; slot += CLUSTER_ATOMS) {
        pair_tile tile = measure_tile(list, own, strip.code << SLOT_BITS | (uint32_t)slot);
        uint64_t masks = wanted_pairs(row, tile.entry, word_of(tile.masks));
        memcpy(tile.masks, &masks, sizeof masks);
        /* Storing every candidate spares a branch that cannot be predicted. */
        row->tiles[smaller(row->length, list->row_capacity - 1)] = tile;
        row->length += masks != 0;
    }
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
    row_search row = {
        .list = list,
        .exclusions = &self->model->nonbonded->exclusions,
        .cluster = cluster_in(list->columns[cluster], cluster * CLUSTER_ATOMS, list->cells.sparse),
        .tiles = row_of(list, cluster)};
    measure_cluster(&row);
    mark_suspects(&row);
    for (int c = -1; c <= 1; c++)
        search_layer(&row, c);
    list->lengths[cluster] = row.length;
}
