/* The pair list on the GPU. A warp builds the row of one cluster at a time. Each column within the
 * list's radius gives a strip of slots, and those are dealt out evenly to the lanes. A lane tests
 * its j-atom against the eight i-atoms, and ballots compact the survivors in a fixed order. The row
 * is sorted into shells by distance, so that the pair loop can stop early. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_PAIR_LIST_CUH
#define PROVIDERS_MD_CUDA_KERNELS_PAIR_LIST_CUH

#include "providers/md/cuda/kernels/cluster.cuh"

/* Entries beyond the first shell are deferred, to be sorted. Any without room join the first. */
constexpr int MAX_DEFERRED = 384;

struct alignas(8) deferred_entry {
    uint32_t entry;
    uint16_t mask, shell;
};

/* Each warp has one of these in shared memory. */
struct row_scratch {
    md_anchor anchors[CLUSTER_ATOMS]; /* by i-atom, as are the next two */
    md_exclusion_bits exclusion_bits[CLUSTER_ATOMS];
    uint32_t ranks[CLUSTER_ATOMS];
    md_fixed3 corner; /* of the cluster's column, in a sparse grid */
    deferred_entry deferred[MAX_DEFERRED];
};

/* Every lane holds all of it. */
struct row_search {
    row_scratch *scratch;
    md_cluster cluster;
    rvec positions[CLUSTER_ATOMS];
    uint32_t span_starts[CLUSTER_ATOMS];
    uint32_t longest_span;
    uint32_t i_mask; /* the i-atoms that are not padding */
    bool is_wide;
    float reach, buffer;
    size_t start;
    int32_t length, deferred;
};

/* A sparse grid's floats are from the corner of the cluster's column. The fixed-point positions are
 * still the anchors, and give those floats exactly, however large the box. */
CBR_INLINE md_anchor anchor_from(const md_launch &launch, md_fixed3 corner, uint32_t entry)
{
    uint32_t slot = entry & SLOT_MASK;
    md_fixed3 fixed =
        fixed3_add(launch.list.posq[slot].position, launch.space->images[entry >> SLOT_BITS].shift);
    rvec position = fixed3_difference(corner, fixed, 1 / float(launch.space->cells.fixed_per_nm));
    return {position.x, position.y, position.z, launch.list.atoms[slot]};
}

/* Returns the anchor in this lane's slot. In a sparse grid, it also notes the corner. */
CBR_INLINE md_anchor own_anchor(const md_launch &launch, const md_cluster &cluster,
                                row_scratch &scratch)
{
    const md_cells &cells = launch.space->cells;
    uint32_t slot = uint32_t(cluster.first_slot + atom_in_cluster());
    md_anchor own = launch.list.anchors[slot];
    if (!cluster.sparse)
        return own;
    md_fixed3 corner = fixed3_of(&cells, corner_of(&cells, cluster.column));
    __syncwarp();
    if (lane_index() == 0)
        scratch.corner = corner;
    uint32_t entry = image_code(0, 0, 0) << SLOT_BITS | slot;
    return own.atom == NO_ATOM ? own : anchor_from(launch, corner, entry);
}

CBR_INLINE md_cluster with_bounds(md_cluster cluster, md_anchor own)
{
    const float position[3] = {own.x, own.y, own.z};
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        cluster.low[axis] = -warp_max<CLUSTER_ATOMS>(-position[axis]);
        cluster.high[axis] = warp_max<CLUSTER_ATOMS>(position[axis]);
    }
    return cluster;
}

CBR_INLINE row_search begin_row(const md_launch &launch, int32_t cluster, bool sparse,
                                row_scratch &scratch)
{
    const md_list_arrays &list = launch.list;
    const md_cells &cells = launch.space->cells;
    int32_t first_slot = cluster * CLUSTER_ATOMS;
    md_cluster placed = cluster_in(list.columns[cluster], first_slot, sparse);
    md_anchor own = own_anchor(launch, placed, scratch);
    md_exclusion_bits excluded =
        own.atom == NO_ATOM ? md_exclusion_bits{} : list.exclusion_bits[own.atom];
    int i_index = order_i_atoms(launch, list.lj[first_slot + atom_in_cluster()]).i_index;
    __syncwarp();
    if (lane_index() < CLUSTER_ATOMS) {
        scratch.anchors[i_index] = own;
        scratch.exclusion_bits[i_index] = excluded;
        scratch.ranks[i_index] = uint32_t(atom_in_cluster());
    }
    __syncwarp();

    row_search row = {&scratch, with_bounds(placed, own)};
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        row.positions[i] =
            rvec_of(scratch.anchors[i].x, scratch.anchors[i].y, scratch.anchors[i].z);
        row.span_starts[i] = scratch.exclusion_bits[i].span.first;
    }
    row.longest_span = warp_max<CLUSTER_ATOMS>(excluded.span.length);
    /* Padding comes last in either order. */
    row.i_mask = __ballot_sync(ALL_LANES, own.atom != NO_ATOM) & WHOLE_CLUSTER;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        row.is_wide |= row.cluster.high[axis] - row.cluster.low[axis] > cells.reach;
    row.is_wide = __any_sync(ALL_LANES, row.is_wide);
    row.reach = cells.reach;
    row.buffer = cells.buffer;
    row.start = size_t(cluster) * size_t(list.row_capacity);
    return row;
}

struct candidate {
    uint32_t entry;
    int32_t atom;
    rvec position; /* NaN if there is none */
};

CBR_INLINE float r2_to_i_atom(const row_search &row, int i_index, rvec position)
{
    rvec dr = rvec_sub(position, row.positions[i_index]);
    return rvec_dot(dr, dr);
}

/* Most j-atoms need no mask, and interact with every i-atom. */
CBR_INLINE bool needs_mask(const row_search &row, const candidate &other)
{
    uint32_t into_span = ~0U;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        into_span = min(into_span, uint32_t(other.atom) - row.span_starts[i]);
    return into_span < row.longest_span ||
           rank_in_cluster(row.cluster.first_slot, other.entry) < CLUSTER_ATOMS;
}

CBR_INLINE uint32_t i_atoms_allowed(const md_list_arrays &list, const row_search &row,
                                    const candidate &other)
{
    uint32_t barred = 0;
    uint32_t in_doubt = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        const md_exclusion_bits excluded = row.scratch->exclusion_bits[i];
        uint32_t into = uint32_t(other.atom) - excluded.span.first;
        bool is_partner = into < EXCLUSION_BITS && (excluded.bits >> into & 1);
        barred |= is_partner || row.scratch->ranks[i] >=
                                    rank_in_cluster(row.cluster.first_slot, other.entry)
                      ? 1U << i
                      : 0;
        in_doubt |= into >= EXCLUSION_BITS && into < excluded.span.length ? 1U << i : 0;
    }
    for (; in_doubt; in_doubt &= in_doubt - 1) {
        int i = __ffs(int(in_doubt)) - 1;
        barred |= uint32_t(row_holds(&list.exclusions, row.scratch->anchors[i].atom, other.atom))
                  << i;
    }
    return ~barred;
}

/* The pair loop's coordinates wrap round, so a very distant i-atom could seem near to it. */
CBR_INLINE uint32_t i_atoms_in_reach(const row_search &row, rvec position)
{
    uint32_t near = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        near |= r2_to_i_atom(row, i, position) < row.reach * row.reach ? 1U << i : 0;
    return near;
}

/* Every lane calls this. Those that say so add an entry. */
CBR_INLINE void append(const md_list_arrays &list, row_search &row, bool adds, uint32_t entry,
                       uint32_t mask)
{
    unsigned adders = __ballot_sync(ALL_LANES, adds);
    int32_t rank = row.length + count_before(adders);
    if (adds && rank < list.row_capacity) {
        list.entries[row.start + rank] = entry;
        list.masks[row.start + rank] = uint8_t(mask);
    }
    row.length += __popc(adders);
}

CBR_INLINE void consider(const md_list_arrays &list, row_search &row, const candidate &other)
{
    float r2 = INFINITY;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        r2 = fminf(r2, r2_to_i_atom(row, i, other.position));
    uint32_t mask = r2 < row.reach * row.reach ? row.i_mask : 0;
    if (row.is_wide)
        mask &= i_atoms_in_reach(row, other.position);
    if (mask && needs_mask(row, other))
        mask &= i_atoms_allowed(list, row, other);

    int shell = shell_at(sqrtf(r2) - (row.reach - row.buffer), row.buffer);
    bool defers = mask && shell > 0 && row.deferred <= MAX_DEFERRED - WARP_SIZE;
    unsigned deferring = __ballot_sync(ALL_LANES, defers);
    if (defers)
        row.scratch->deferred[row.deferred + count_before(deferring)] = {
            other.entry, uint16_t(mask), uint16_t(shell)};
    row.deferred += __popc(deferring);
    append(list, row, mask && !defers, other.entry, mask);
}

/* The strips of a warp's lanes are laid end to end by a prefix sum. */
struct strip_scan {
    int32_t through; /* the slots up to the end of this lane's */
    int32_t total;
    uint32_t base; /* plus an index into them all, an entry of this lane's */
};

CBR_INLINE uint32_t entry_at(const strip_scan &scan, int32_t index)
{
    int owner = 0;
    UNROLLED
    for (int stride = WARP_SIZE / 2; stride > 0; stride /= 2)
        owner += __shfl_sync(ALL_LANES, scan.through, owner + stride - 1) <= index ? stride : 0;
    uint32_t entry = __shfl_sync(ALL_LANES, scan.base, owner) + uint32_t(index);
    return index < scan.total ? entry : 0;
}

CBR_INLINE md_anchor anchor_at(const md_launch &launch, const row_search &row, uint32_t entry)
{
    return row.cluster.sparse ? anchor_from(launch, row.scratch->corner, entry)
                              : launch.list.anchors[entry & SLOT_MASK];
}

CBR_INLINE candidate candidate_of(const md_launch &launch, const row_search &row, uint32_t entry,
                                  md_anchor anchor, bool exists)
{
    if (!row.cluster.sparse) {
        const md_image &image = launch.space->images[entry >> SLOT_BITS];
        anchor = {anchor.x + image.x, anchor.y + image.y, anchor.z + image.z, anchor.atom};
    }
    return {entry, anchor.atom, {exists ? anchor.x : NAN, anchor.y, anchor.z}};
}

/* Each lane brings a strip. Their slots are then dealt out evenly. */
CBR_INLINE void search_strips(const md_launch &launch, row_search &row, md_strip strip)
{
    int32_t size = max(strip.end - strip.begin, 0);
    strip_scan scan = {warp_running_sum(size)};
    scan.total = __shfl_sync(ALL_LANES, scan.through, WARP_SIZE - 1);
    scan.base = (strip.code << SLOT_BITS) + uint32_t(strip.begin - (scan.through - size));

    /* The next anchor is on its way while this one is tested. */
    uint32_t entry = entry_at(scan, lane_index());
    md_anchor anchor = anchor_at(launch, row, entry);
    for (int32_t done = 0; done < scan.total; done += WARP_SIZE) {
        candidate other =
            candidate_of(launch, row, entry, anchor, done + lane_index() < scan.total);
        entry = entry_at(scan, done + WARP_SIZE + lane_index());
        anchor = anchor_at(launch, row, entry);
        consider(launch.list, row, other);
    }
}

CBR_INLINE void search_layer(const md_launch &launch, row_search &row, int c)
{
    const md_cells &cells = launch.space->cells;
    const md_layer layer = layer_around(&cells, &row.cluster, c);
    int32_t strips = uniform(layer.strips);
    int32_t first_z = row.cluster.sparse ? uniform(layer.first_z) : 0;
    int32_t end_z = row.cluster.sparse ? uniform(layer.end_z) : 1;
    for (int32_t z = first_z; z < end_z; z++) {
        for (int32_t done = 0; done < strips; done += WARP_SIZE) {
            int32_t index = done + lane_index();
            search_strips(launch, row,
                          index < strips ? strip_of(&cells, &row.cluster, &layer, z, index,
                                                    &launch.space->table, launch.list.cell_starts)
                                         : md_strip{});
        }
    }
}

CBR_INLINE unsigned lanes_in_shell(const unsigned (&bits)[4], int shell)
{
    return bits[3] & (shell & 1 ? bits[0] : ~bits[0]) & (shell & 2 ? bits[1] : ~bits[1]) &
           (shell & 4 ? bits[2] : ~bits[2]);
}

/* Sorts the deferred entries by a stable counting sort, in which lane s counts shell s. One pass
 * finds the shells' sizes, and the next the places. Returns `count` plus those of the shell. */
template <bool PLACES>
CBR_INLINE int32_t count_shells(const md_list_arrays &list, const row_search &row, int32_t count)
{
    static_assert(ROW_SHELLS == 8, "a shell has three bits");
    for (int32_t done = 0; done < row.deferred; done += WARP_SIZE) {
        int32_t index = done + lane_index();
        const deferred_entry own =
            index < row.deferred ? row.scratch->deferred[index] : deferred_entry{};
        int shell = own.shell;
        const unsigned bits[4] = {
            __ballot_sync(ALL_LANES, shell & 1), __ballot_sync(ALL_LANES, shell & 2),
            __ballot_sync(ALL_LANES, shell & 4), __ballot_sync(ALL_LANES, shell)};
        if (PLACES) {
            int32_t rank =
                __shfl_sync(ALL_LANES, count, shell) + count_before(lanes_in_shell(bits, shell));
            if (shell && rank < list.row_capacity) {
                list.entries[row.start + rank] = own.entry;
                list.masks[row.start + rank] = uint8_t(own.mask);
            }
        }
        count += __popc(lanes_in_shell(bits, lane_index()));
    }
    return count;
}

CBR_INLINE void finish_row(const md_launch &launch, row_search &row, int32_t cluster)
{
    const md_list_arrays &list = launch.list;
    __syncwarp();
    int32_t size = count_shells<false>(list, row, 0);
    int32_t end = row.length + warp_running_sum(size);
    count_shells<true>(list, row, end - size);
    if (lane_index() < ROW_SHELLS)
        list.shell_ends[cluster * ROW_SHELLS + lane_index()] = end;

    row.length = __shfl_sync(ALL_LANES, end, ROW_SHELLS - 1);
    if (lane_index() == 0 && row.length > list.row_capacity)
        atomicMax(&launch.progress->alarms.needed_row, row.length);
    append(list, row, lane_index() < (-row.length & (WARP_SIZE - 1)), 0, 0);
}

/* Each grid has its own copy, since a branch among the candidates' loads would slow both. */
template <bool SPARSE> CBR_INLINE void build_rows_in(const md_launch &launch, row_scratch &scratch)
{
    /* Rows differ in length, so each warp draws its next cluster for itself. */
    auto draw = [&] { return uniform(lane_index() ? 0 : atomicAdd(&launch.list.jobs->rows, 1)); };
    int32_t clusters = uniform(launch.progress->slot_count) / CLUSTER_ATOMS;
    for (int32_t cluster = draw(); cluster < clusters; cluster = draw()) {
        row_search row = begin_row(launch, cluster, SPARSE, scratch);
        for (int c = -1; c <= 1; c++)
            search_layer(launch, row, c);
        finish_row(launch, row, cluster);
    }
}

CBR_INLINE void build_rows(const md_launch &launch)
{
    __shared__ row_scratch scratch[DEFAULT_THREADS / WARP_SIZE];
    if (uniform(launch.space->cells.sparse))
        build_rows_in<true>(launch, scratch[warp_in_block()]);
    else
        build_rows_in<false>(launch, scratch[warp_in_block()]);
}

#endif
