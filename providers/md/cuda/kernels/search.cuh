/* The neighbour search on the GPU: a counting sort of the atoms into cells, and so into slots and
 * clusters. It bins the atoms, scans each column's counts, fills the cells, and orders each cell by
 * index. Then it builds the pair list. All that is one kernel, since it is in every step, and
 * returns at once unless a search is due.
 *
 * Columns take their slots, and their entries of a sparse grid's table, in the order in which they
 * ask, which varies. No result does: a cluster's atoms and the order of its row follow from the
 * anchors alone. */
#include "providers/md/cuda/kernels/jobs.cuh"
#include "providers/md/cuda/kernels/pair_list.cuh"

/* A thread's items of a stage. */
struct item_share {
    int32_t first, stride;
};

/* A system that is not periodic is searched within its bounding box. */
CBR_INLINE void cover_bounding_box(const md_launch &launch)
{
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
            cells_around(low, high, launch.atom_count, launch.space->cutoff, LIST_BUFFER);
}

/* Counts the sample's pairs in the cells' counters, and leaves those zeroed. */
CBR_INLINE bool cells_are_crowded(const md_launch &launch)
{
    auto counter_of = [&](int32_t draw) {
        return launch.list.cell_counts +
               drawn_cell(&launch.space->cells, launch.positions, launch.atom_count, draw);
    };
    int32_t draws = crowding_draws(launch.atom_count), own_pairs = 0;
    for (int draw = thread_index(); draw < draws; draw += REDUCE_THREADS)
        own_pairs += atomicAdd(counter_of(draw), 1);
    double pairs = block_reduce(own_pairs, [](double a, double b) { return a + b; });
    for (int draw = thread_index(); draw < draws; draw += REDUCE_THREADS)
        *counter_of(draw) = 0;
    __syncthreads();
    return is_crowded(int32_t(pairs));
}

MD_KERNEL(md_choose_cells, REDUCE_THREADS)
{
    if (!search_is_due(launch))
        return;
    md_space *space = launch.space;
    if (!space->full_cells.periodic)
        cover_bounding_box(launch);
    else if (thread_index() == 0)
        space->cells = space->full_cells;
    __syncthreads();
    if (!is_coarse(&space->cells, space->cutoff) || !cells_are_crowded(launch))
        return;
    for (int entry = thread_index(); entry < space->table.size; entry += REDUCE_THREADS)
        space->table.keys[entry] = 0;
    if (thread_index() == 0) {
        space->cells = sparse_cells(&space->cells, space->cutoff);
        launch.progress->occupied_count = 0;
    }
}

/* Enters the position's column in the table, if it is new. If that leaves the table too full, the
 * cell means nothing. The table can be quite full before any thread finds that out. */
CBR_INLINE int32_t claim_sparse_cell(const md_launch &launch, const md_cells &cells, vec3 position)
{
    const md_column_table table = launch.space->table;
    int32_t z = 0;
    cbr_word key = key_of(sparse_column_of(&cells, position, &z));
    int32_t entry = hash_below(key, table.size);
    for (int32_t probes = 0; probes < table.size; probes++) {
        cbr_word holder = atomicCAS(&table.keys[entry], 0, key);
        if (!holder && atomicAdd(&launch.progress->occupied_count, 1) >= most_occupied(&table))
            launch.progress->alarms.needed_row = TABLE_IS_FULL;
        if (!holder || holder == key)
            break;
        entry = next_probe(entry, table.size);
    }
    return first_cell_of(&cells, entry) + z;
}

/* The search's kernel does this whether or not it is due, which saves a launch. */
CBR_INLINE void clear_pair_sums(const md_launch &launch)
{
    ulonglong2 *sums = reinterpret_cast<ulonglong2 *>(launch.pair_sums);
    for (int i = thread_index(); i < pair_sum_words(launch.list.slot_capacity) / 2;
         i += thread_count())
        sums[i] = make_ulonglong2(0, 0);
}

template <typename CellOf>
CBR_INLINE void bin_atoms_by(const md_launch &launch, item_share share, CellOf cell_of)
{
    for (int atom = share.first; atom < launch.atom_count; atom += share.stride) {
        vec3 position = launch.positions[atom];
        int32_t cell = cell_of(position);
        launch.anchors[atom] = position;
        launch.list.bin_entries[atom] = {cell, atomicAdd(&launch.list.cell_counts[cell], 1)};
    }
}

CBR_INLINE void bin_atoms(const md_launch &launch, item_share share)
{
    if (share.first == 0) {
        launch.progress->slot_count = launch.list.jobs->rows = 0;
        launch.progress->max_displacement_square = 0;
        launch.progress->searches++;
    }
    /* A full grid is copied to registers. A sparse one would take too many of them. */
    const md_cells &cells = launch.space->cells;
    if (cells.sparse)
        bin_atoms_by(launch, share, [&](vec3 position) {
            return claim_sparse_cell(launch, cells, in_search_box(&cells, position));
        });
    else
        bin_atoms_by(launch, share, [cells](vec3 position) {
            return full_cell_of(&cells, in_search_box(&cells, position));
        });
}

CBR_INLINE void lay_out_column(const md_launch &launch, int32_t index, md_column column)
{
    const md_list_arrays &list = launch.list;
    int32_t first_cell = first_cell_of(&launch.space->cells, index);
    int32_t height = launch.space->cells.height;
    int32_t atoms = 0;
    for (int z = lane_index(); z < height; z += WARP_SIZE)
        atoms += list.cell_counts[first_cell + z];
    atoms = warp_sum(atoms);
    int32_t slots = (atoms + CLUSTER_ATOMS - 1) / CLUSTER_ATOMS * CLUSTER_ATOMS;
    int32_t start = lane_index() == 0 ? atomicAdd(&launch.progress->slot_count, slots) : 0;
    start = uniform(start);

    for (int i = lane_index(); i < slots / CLUSTER_ATOMS; i += WARP_SIZE)
        list.columns[start / CLUSTER_ATOMS + i] = column;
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

CBR_INLINE void lay_out_columns(const md_launch &launch, item_share share)
{
    const md_cells *cells = &launch.space->cells;
    const md_column_table table = launch.space->table;
    int32_t columns = cells->sparse ? table.size : cells->counts[0] * cells->counts[1];
    for (int i = share.first / WARP_SIZE; i < columns; i += share.stride / WARP_SIZE)
        if (!cells->sparse || table.keys[i])
            lay_out_column(launch, i,
                           cells->sparse ? column_of_key(table.keys[i]) : full_column_at(cells, i));
}

CBR_INLINE void fill_cells(const md_launch &launch, item_share share)
{
    const md_list_arrays &list = launch.list;
    for (int atom = share.first; atom < launch.atom_count; atom += share.stride) {
        md_bin_entry binned = list.bin_entries[atom];
        list.unordered_atoms[list.cell_starts[binned.bin] + binned.rank] = atom;
    }
}

CBR_INLINE void assign_slots(const md_launch &launch, item_share share)
{
    const md_list_arrays &list = launch.list;
    const md_cells cells = launch.space->cells;
    for (int atom = share.first; atom < launch.atom_count; atom += share.stride) {
        vec3 position = launch.positions[atom];
        const int32_t *starts = list.cell_starts + list.bin_entries[atom].bin;
        int32_t slot = starts[0];
        for (int32_t other = starts[0]; other < starts[1]; other++)
            slot += list.unordered_atoms[other] < atom;

        vec3 wrapped = in_search_box(&cells, position);
        md_fixed3 wrap_shift = fixed3_of(&cells, vec3_sub(wrapped, position));
        md_fixed3 fixed = fixed3_add(fixed3_of(&cells, position), wrap_shift);
        rvec anchor = cells.sparse ? fixed3_difference({}, fixed, 1 / float(cells.fixed_per_nm))
                                   : to_rvec(wrapped);
        list.posq[slot] = {fixed, launch.charges[atom]};
        list.lj[slot] = launch.lj[atom];
        list.placements[atom] = {wrap_shift, slot};
        list.atoms[slot] = atom;
        list.anchors[slot] = {anchor.x, anchor.y, anchor.z, atom};
    }
}

/* A table of columns that is too full ends the search after the binning. */
CBR_INLINE bool may_go_on(const md_launch &launch, job_queue &queue)
{
    await_earlier_stages(queue);
    return queue.stage_start == 0 || launch.progress->alarms.needed_row != TABLE_IS_FULL;
}

template <void (*STAGE)(const md_launch &, item_share)>
CBR_INLINE void share_out(const md_launch &launch, job_queue &queue, int32_t threads)
{
    int32_t jobs = min((threads - 1) / DEFAULT_THREADS + 1, int32_t(gridDim.x));
    run_stage(queue, jobs, [&](int32_t job) {
        if (may_go_on(launch, queue))
            STAGE(launch, {job * DEFAULT_THREADS + int32_t(threadIdx.x), jobs * DEFAULT_THREADS});
    });
}

MD_KERNEL(md_search, DEFAULT_THREADS, SEARCH_BLOCKS)
{
    bool is_due = search_is_due(launch);
    clear_pair_sums(launch);
    if (!is_due)
        return;
    job_queue queue = join_queue(launch.list.jobs);
    share_out<bin_atoms>(launch, queue, launch.atom_count);
    share_out<lay_out_columns>(launch, queue, launch.space->table.size * WARP_SIZE);
    share_out<fill_cells>(launch, queue, launch.atom_count);
    share_out<assign_slots>(launch, queue, launch.atom_count);
    run_last_stage(queue, int32_t(gridDim.x), [&](int32_t) {
        if (may_go_on(launch, queue))
            build_rows(launch);
    });
}

/* Atoms whose parameters have changed keep their slots. */
MD_KERNEL(md_refresh_slots, DEFAULT_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    int32_t atom = launch.first + thread_index(), slot = launch.list.placements[atom].slot;
    launch.list.posq[slot].charge = launch.charges[atom];
    launch.list.lj[slot] = launch.lj[atom];
}
