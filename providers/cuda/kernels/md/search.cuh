/* The neighbour search. Its kernels are in every step, and return at once unless it is due.
 *
 * Columns take their slots in the order in which they ask, which varies. No result does: a
 * cluster's atoms and the order of its row follow from the anchors alone. */
#include "common.cuh"

CBR_INLINE bool search_is_due(const md_launch &launch)
{
    return launch.progress->must_search && !launch.progress->alarms.motion_fault;
}

/* For a system that is not periodic. */
MD_KERNEL(md_find_bounds, LONE_THREADS)
{
    if (!search_is_due(launch))
        return;
    vec3 low = launch.positions[0];
    vec3 high = low;
    for (int atom = thread_index(); atom < launch.atom_count; atom += LONE_THREADS) {
        low = vec3_least(low, launch.positions[atom]);
        high = vec3_most(high, launch.positions[atom]);
    }
    auto least = [](double value) {
        return block_reduce(value, [](double a, double b) { return fmin(a, b); });
    };
    low = vec3{least(low.x), least(low.y), least(low.z)};
    high = vec3{-least(-high.x), -least(-high.y), -least(-high.z)};
    if (thread_index() == 0)
        launch.space->cells =
            cells_around(low, high, launch.atom_count, launch.list.cutoff, LIST_BUFFER);
}

MD_KERNEL(md_bin_atoms, USUAL_THREADS)
{
    if (!search_is_due(launch))
        return;
    if (thread_index() == 0) {
        launch.progress->slot_count = 0;
        launch.progress->searches++;
    }
    const md_cells cells = launch.space->cells;
    for (int atom = thread_index(); atom < launch.atom_count; atom += thread_count()) {
        vec3 position = launch.positions[atom];
        int32_t cell = cell_of(&cells, place_in_brick(&cells, position));
        launch.anchors[atom] = position;
        launch.list.arrivals[atom] = {cell, atomicAdd(&launch.list.cell_counts[cell], 1)};
    }
}

CBR_INLINE void lay_out_column(const md_launch &launch, int32_t first_cell, int32_t height)
{
    const md_list_arrays &list = launch.list;
    int32_t atoms = 0;
    for (int z = lane_index(); z < height; z += WARP_LANES)
        atoms += list.cell_counts[first_cell + z];
    atoms = warp_sum(atoms);
    int32_t slots = (atoms + CLUSTER_ATOMS - 1) / CLUSTER_ATOMS * CLUSTER_ATOMS;
    int32_t start = lane_index() == 0 ? atomicAdd(&launch.progress->slot_count, slots) : 0;
    start = __shfl_sync(ALL_LANES, start, 0);

    if (atoms + lane_index() < slots) {
        int32_t slot = start + atoms + lane_index();
        list.atoms[slot] = NO_ATOM;
        list.anchors[slot] = {NAN, NAN, NAN, NO_ATOM};
        list.points[slot] = {};
        list.traits[slot] = {};
    }
    for (int base = 0; base <= height; base += WARP_LANES) {
        int z = base + lane_index();
        int32_t count = z < height ? list.cell_counts[first_cell + z] : 0;
        int32_t through = warp_running_sum(count);
        if (z <= height) {
            list.cell_counts[first_cell + z] = 0;
            list.cell_starts[first_cell + z] = start + through - count;
        }
        start += __shfl_sync(ALL_LANES, through, WARP_LANES - 1);
    }
}

MD_KERNEL(md_lay_out_columns, USUAL_THREADS)
{
    if (!search_is_due(launch))
        return;
    const md_cells *cells = &launch.space->cells;
    int32_t columns = cells->counts[0] * cells->counts[1];
    for (int column = warp_index(); column < columns; column += thread_count() / WARP_LANES)
        lay_out_column(launch, first_cell_of(cells, 0, column), cells->counts[2]);
}

MD_KERNEL(md_fill_cells, USUAL_THREADS)
{
    if (!search_is_due(launch))
        return;
    const md_list_arrays &list = launch.list;
    for (int atom = thread_index(); atom < launch.atom_count; atom += thread_count()) {
        md_arrival arrival = list.arrivals[atom];
        list.unordered_atoms[list.cell_starts[arrival.cell] + arrival.rank] = atom;
    }
}

MD_KERNEL(md_assign_slots, USUAL_THREADS)
{
    if (!search_is_due(launch))
        return;
    const md_list_arrays &list = launch.list;
    const md_cells cells = launch.space->cells;
    for (int atom = thread_index(); atom < launch.atom_count; atom += thread_count()) {
        vec3 position = launch.positions[atom];
        const int32_t *starts = list.cell_starts + list.arrivals[atom].cell;
        int32_t slot = starts[0];
        for (int32_t other = starts[0]; other < starts[1]; other++)
            slot += list.unordered_atoms[other] < atom;

        vec3 place = place_in_brick(&cells, position);
        md_quanta into_brick = quanta_of(&cells, vec3_sub(place, position));
        list.points[slot] = {quanta_add(quanta_of(&cells, position), into_brick),
                             launch.charges[atom]};
        list.traits[slot] = launch.traits[atom];
        list.placements[atom] = {into_brick, slot};
        list.atoms[slot] = atom;
        list.anchors[slot] = {float(place.x), float(place.y), float(place.z), atom};
        clear_words(launch.pair_sums + slot, list.slot_capacity);
    }
}

/* A warp's cluster. Every lane holds all of it. */
struct row_search {
    md_cluster cluster;
    md_anchor anchors[CLUSTER_ATOMS];
    md_span spans[CLUSTER_ATOMS];
    float reach_square;
    size_t start;
    int32_t length;
};

CBR_INLINE row_search begin_row(const md_list_arrays &list, const md_cells &cells, int32_t cluster)
{
    row_search row;
    int32_t first_slot = cluster * CLUSTER_ATOMS;
    md_span own =
        span_of_exclusions(&list.exclusions, list.atoms[first_slot + lane_index() % CLUSTER_ATOMS]);
    md_anchor first = list.anchors[first_slot];
    row.cluster = {{first.x, first.y, first.z},
                   {first.x, first.y, first.z},
                   {cell_within(&cells, 0, first.x), cell_within(&cells, 1, first.y)},
                   first_slot};
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        row.anchors[i] = list.anchors[first_slot + i];
        row.spans[i].first = __shfl_sync(ALL_LANES, own.first, i);
        row.spans[i].length = __shfl_sync(ALL_LANES, own.length, i);
        const float place[3] = {row.anchors[i].x, row.anchors[i].y, row.anchors[i].z};
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            row.cluster.low[axis] = fminf(row.cluster.low[axis], place[axis]);
            row.cluster.high[axis] = fmaxf(row.cluster.high[axis], place[axis]);
        }
    }
    row.reach_square = cells.reach * cells.reach;
    row.start = size_t(cluster) * size_t(list.row_capacity);
    row.length = 0;
    return row;
}

CBR_INLINE uint32_t mask_of(const md_launch &launch, const row_search &row, uint32_t entry)
{
    const md_list_arrays &list = launch.list;
    const md_image &image = launch.space->images[entry >> SLOT_BITS];
    md_anchor other = list.anchors[entry & SLOT_MASK];
    rvec place = rvec_add(rvec_of(other.x, other.y, other.z), rvec_of(image.x, image.y, image.z));
    uint32_t near = 0;
    uint32_t suspects = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        rvec apart = rvec_sub(place, rvec_of(row.anchors[i].x, row.anchors[i].y, row.anchors[i].z));
        near |= rvec_dot(apart, apart) < row.reach_square ? 1U << i : 0;
        suspects |= span_holds(row.spans[i], other.atom) ? 1U << i : 0;
    }
    near &= earlier_atoms(row.cluster.first_slot, entry);
    return near ^ excluded_among(&list.exclusions, list.atoms + row.cluster.first_slot,
                                 near & suspects, other.atom);
}

/* Each lane brings a strip. Their slots are then dealt out evenly, as if they were one run. */
CBR_INLINE void search_strips(const md_launch &launch, row_search &row, md_strip strip)
{
    int32_t size = max(strip.end - strip.begin, 0);
    int32_t through = warp_running_sum(size);
    int32_t total = __shfl_sync(ALL_LANES, through, WARP_LANES - 1);
    uint32_t base = (strip.code << SLOT_BITS) + uint32_t(strip.begin - (through - size));
    for (int32_t done = 0; done < total; done += WARP_LANES) {
        int32_t index = done + lane_index();
        int owner = 0;
        UNROLLED
        for (int stride = WARP_LANES / 2; stride > 0; stride /= 2)
            owner += __shfl_sync(ALL_LANES, through, owner + stride - 1) <= index ? stride : 0;
        uint32_t entry = __shfl_sync(ALL_LANES, base, owner) + uint32_t(index);
        uint32_t mask = index < total ? mask_of(launch, row, entry) : 0;

        unsigned keepers = __ballot_sync(ALL_LANES, mask != 0);
        int32_t place = row.length + __popc(keepers & ((1U << lane_index()) - 1));
        if (mask && place < launch.list.row_capacity) {
            launch.list.entries[row.start + place] = entry;
            launch.list.masks[row.start + place] = uint8_t(mask);
        }
        row.length += __popc(keepers);
    }
}

MD_KERNEL(md_list_rows, USUAL_THREADS)
{
    if (!search_is_due(launch))
        return;
    const md_list_arrays &list = launch.list;
    const md_cells &cells = launch.space->cells;
    int32_t clusters = launch.progress->slot_count / CLUSTER_ATOMS;
    for (int cluster = warp_index(); cluster < clusters; cluster += thread_count() / WARP_LANES) {
        row_search row = begin_row(list, cells, cluster);
        for (int c = -1; c <= 1; c++) {
            md_layer layer = layer_around(&cells, &row.cluster, c);
            for (int32_t done = 0; done < layer.strips; done += WARP_LANES) {
                int32_t index = done + lane_index();
                search_strips(launch, row,
                              index < layer.strips
                                  ? strip_of(&cells, &row.cluster, &layer, index, list.cell_starts)
                                  : md_strip{});
            }
        }
        if (lane_index() == 0)
            list.lengths[cluster] = row.length;
        if (lane_index() == 0 && row.length > list.row_capacity)
            atomicMax(&launch.progress->alarms.needed_row, row.length);
    }
}
