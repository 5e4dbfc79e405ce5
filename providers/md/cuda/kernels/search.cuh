/* The neighbour search on the GPU: a counting sort of the atoms into cells, and so into slots and
 * clusters. It bins the atoms, scans each column's counts, fills the cells, and orders each cell by
 * index. Its kernels are in every step, and return at once unless a search is due.
 *
 * Columns take their slots in the order in which they ask, which varies. No result does: a
 * cluster's atoms and the order of its row follow from the anchors alone. */
#include "providers/md/cuda/kernels/cluster.cuh"

/* A system that is not periodic is searched within its bounding box. */
MD_KERNEL(md_find_bounds, REDUCE_THREADS)
{
    if (!search_is_due(launch))
        return;
    vec3 low = launch.positions[0];
    vec3 high = low;
    for (int atom = thread_index(); atom < launch.atom_count; atom += REDUCE_THREADS) {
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

/* The search's first kernel does this whether or not it is due, which saves a launch. */
CBR_INLINE void clear_pair_sums(const md_launch &launch)
{
    ulonglong2 *sums = reinterpret_cast<ulonglong2 *>(launch.pair_sums);
    for (int i = thread_index(); i < pair_sum_words(&launch.list) / 2; i += thread_count())
        sums[i] = make_ulonglong2(0, 0);
}

MD_KERNEL(md_bin_atoms, DEFAULT_THREADS)
{
    clear_pair_sums(launch);
    if (!search_is_due(launch))
        return;
    if (thread_index() == 0) {
        launch.progress->slot_count = 0;
        launch.progress->max_displacement_square = 0;
        launch.progress->searches++;
    }
    const md_cells cells = launch.space->cells;
    for (int atom = thread_index(); atom < launch.atom_count; atom += thread_count()) {
        vec3 position = launch.positions[atom];
        int32_t cell = cell_of(&cells, in_search_box(&cells, position));
        launch.anchors[atom] = position;
        launch.list.bin_entries[atom] = {cell, atomicAdd(&launch.list.cell_counts[cell], 1)};
    }
}

CBR_INLINE void lay_out_column(const md_launch &launch, int32_t first_cell, int32_t height)
{
    const md_list_arrays &list = launch.list;
    int32_t atoms = 0;
    for (int z = lane_index(); z < height; z += WARP_SIZE)
        atoms += list.cell_counts[first_cell + z];
    atoms = warp_sum(atoms);
    int32_t slots = (atoms + CLUSTER_ATOMS - 1) / CLUSTER_ATOMS * CLUSTER_ATOMS;
    int32_t start = lane_index() == 0 ? atomicAdd(&launch.progress->slot_count, slots) : 0;
    start = uniform(start);

    if (atoms + lane_index() < slots) {
        int32_t slot = start + atoms + lane_index();
        list.atoms[slot] = NO_ATOM;
        list.anchors[slot] = {NAN, NAN, NAN, NO_ATOM};
        list.posq[slot] = {};
        list.lj[slot] = {};
    }
    for (int base = 0; base <= height; base += WARP_SIZE) {
        int z = base + lane_index();
        int32_t count = z < height ? list.cell_counts[first_cell + z] : 0;
        int32_t through = warp_running_sum(count);
        if (z <= height) {
            list.cell_counts[first_cell + z] = 0;
            list.cell_starts[first_cell + z] = start + through - count;
        }
        start += __shfl_sync(ALL_LANES, through, WARP_SIZE - 1);
    }
}

MD_KERNEL(md_lay_out_columns, DEFAULT_THREADS)
{
    if (!search_is_due(launch))
        return;
    const md_cells *cells = &launch.space->cells;
    int32_t columns = cells->counts[0] * cells->counts[1];
    for (int column = warp_index(); column < columns; column += thread_count() / WARP_SIZE)
        lay_out_column(launch, first_cell_of(cells, 0, column), cells->counts[2]);
}

MD_KERNEL(md_fill_cells, DEFAULT_THREADS)
{
    if (!search_is_due(launch))
        return;
    const md_list_arrays &list = launch.list;
    for (int atom = thread_index(); atom < launch.atom_count; atom += thread_count()) {
        md_bin_entry binned = list.bin_entries[atom];
        list.unordered_atoms[list.cell_starts[binned.bin] + binned.rank] = atom;
    }
}

MD_KERNEL(md_assign_slots, DEFAULT_THREADS)
{
    if (!search_is_due(launch))
        return;
    const md_list_arrays &list = launch.list;
    const md_cells cells = launch.space->cells;
    for (int atom = thread_index(); atom < launch.atom_count; atom += thread_count()) {
        vec3 position = launch.positions[atom];
        const int32_t *starts = list.cell_starts + list.bin_entries[atom].bin;
        int32_t slot = starts[0];
        for (int32_t other = starts[0]; other < starts[1]; other++)
            slot += list.unordered_atoms[other] < atom;

        vec3 wrapped = in_search_box(&cells, position);
        md_fixed3 wrap_shift = fixed3_of(&cells, vec3_sub(wrapped, position));
        list.posq[slot] = {fixed3_add(fixed3_of(&cells, position), wrap_shift),
                           launch.charges[atom]};
        list.lj[slot] = launch.lj[atom];
        list.placements[atom] = {wrap_shift, slot};
        list.atoms[slot] = atom;
        list.anchors[slot] = {float(wrapped.x), float(wrapped.y), float(wrapped.z), atom};
    }
}
