/* The short-range pair forces on the GPU. A warp loads a cluster's i-atoms, cuts its row to the
 * shells that can have come within the cutoff, and runs the pair loop. It then reduces the i-atoms'
 * forces across its lanes. All forces are added to fixed-point sums with atomics.
 *
 * Coordinates become floats only as differences from one of the cluster's atoms, which costs few
 * digits while the others are near it. A cluster that is less compact takes more than one pass. */
#include "providers/md/cuda/kernels/pair_loop.cuh"

/* This many blocks fit a multiprocessor: enough warps to hide the wait for each round's atoms. */
constexpr int pair_blocks(int variant)
{
    return variant & WITHOUT_FORCES ? 16 : variant & WITH_LONG_SERIES ? 8 : 10;
}

/* A pass takes the i-atoms this near its origin along each axis, in fixed point: 1 nm as a rule. */
constexpr uint32_t PASS_REACH = 1 << 26;

CBR_INLINE rvec from_partner(rvec value, int distance)
{
    value.x = __shfl_xor_sync(ALL_LANES, value.x, distance);
    value.y = __shfl_xor_sync(ALL_LANES, value.y, distance);
    value.z = __shfl_xor_sync(ALL_LANES, value.z, distance);
    return value;
}

/* Leaves atom i's sum in lanes 4 i to 4 i + 3. Partners swap halves, so that each exchange also
 * halves what is left to exchange. */
CBR_INLINE rvec sum_across_lanes(rvec (&forces)[CLUSTER_ATOMS])
{
    UNROLLED
    for (int round = 0; round < 3; round++) {
        int half = CLUSTER_ATOMS / 2 >> round;
        bool upper = lane_index() & 4 * half;
        UNROLLED
        for (int i = 0; i < CLUSTER_ATOMS / 2; i++) {
            if (i >= half)
                continue;
            rvec low = forces[i], high = forces[i + half];
            forces[i] = rvec_add(upper ? high : low, from_partner(upper ? low : high, 4 * half));
        }
    }
    rvec sum = rvec_add(forces[0], from_partner(forces[0], 2));
    return rvec_add(sum, from_partner(sum, 1));
}

/* Two atoms have come closer by no more than the sum of their displacements, so the outer shells
 * are still beyond the cutoff. To leave them out changes no bit: they would add zeros. */
CBR_INLINE int32_t length_in_reach(const md_launch &launch, int32_t cluster, md_fixed3 position,
                                   const md_anchor &anchor)
{
    const md_cells &cells = launch.space->cells;
    int32_t end = launch.list.shell_ends[cluster * ROW_SHELLS + lane_index() % ROW_SHELLS];
    rvec displacement = fixed3_difference(fixed3_of(&cells, vec3_of(anchor.x, anchor.y, anchor.z)),
                                          position, 1 / float(cells.fixed_per_nm));
    float own =
        warp_max<CLUSTER_ATOMS>(anchor.atom == NO_ATOM ? 0 : rvec_dot(displacement, displacement));
    float closer = sqrtf(own) + sqrtf(__uint_as_float(launch.progress->max_displacement_square));
    return uniform(__shfl_sync(ALL_LANES, end, shell_at(closer, cells.buffer)));
}

/* The list is too large to stay in the caches from one step to the next. */
CBR_INLINE void prefetch_row(const md_list_arrays &list, const i_cluster &own)
{
    int32_t index = lane_index() * WARP_SIZE;
    if (index < own.length) {
        prefetch(list.entries + own.start + index);
        prefetch(list.masks + own.start + index);
    }
}

CBR_INLINE bool is_in_pass(md_fixed3 origin, md_fixed3 position)
{
    return max(max(position.x - origin.x + PASS_REACH, position.y - origin.y + PASS_REACH),
               position.z - origin.z + PASS_REACH) <= 2 * PASS_REACH;
}

/* The atom of the cluster that this lane has read. */
struct lane_atom {
    int32_t slot;
    md_posq point;
    md_lj_params lj;
    i_order order;
};

/* Chooses an origin among the i-atoms that are `left`, and takes those near it out of them. */
CBR_INLINE void begin_pass(i_cluster &own, const lane_atom &mine, unsigned &left)
{
    const int middle = CLUSTER_ATOMS / 2;
    own.origin = from_lane(mine.point.position, left >> middle & 1 ? middle : __ffs(int(left)) - 1);
    bool in_pass = (left >> atom_in_cluster() & 1) && is_in_pass(own.origin, mine.point.position);
    left &= ~__ballot_sync(ALL_LANES, in_pass);
    __syncwarp();
    if (lane_index() < CLUSTER_ATOMS)
        own.atoms[mine.order.i_index] = {
            fixed3_difference(own.origin, mine.point.position, own.nm_per_fixed), mine.point.charge,
            mine.lj, mine.slot, in_pass};
    __syncwarp();
    own.i_mask = __ballot_sync(ALL_LANES, own.atoms[atom_in_cluster()].in_pass);
}

/* Unlike its slots, a cluster's first atom is the same on every run. */
CBR_INLINE void store_energies(const md_launch &launch, const i_cluster &own, int32_t cluster)
{
    int32_t first_atom = launch.list.atoms[cluster * CLUSTER_ATOMS];
    record_energy(launch, LENNARD_JONES_SEGMENT, first_atom, warp_sum(own.lennard_jones));
    record_energy(launch, COULOMB_SEGMENT, first_atom, warp_sum(own.coulomb));
}

template <int VARIANT, int FORM>
CBR_INLINE void add_row(const md_launch &launch, int32_t cluster, i_atom *i_atoms)
{
    const md_list_arrays &list = launch.list;
    int32_t slot = cluster * CLUSTER_ATOMS + atom_in_cluster();
    const md_anchor anchor = list.anchors[slot];
    lane_atom mine = {slot, list.posq[slot], list.lj[slot]};
    mine.order = order_i_atoms(launch, mine.lj);
    i_cluster own = {size_t(cluster) * size_t(list.row_capacity),
                     length_in_reach(launch, cluster, mine.point.position, anchor),
                     1 / float(launch.space->cells.fixed_per_nm)};
    own.atoms = i_atoms;
    prefetch_row(list, own);

    /* An empty row is not read. After a failure to grow, the list has no arrays. */
    unsigned left = __ballot_sync(ALL_LANES, own.length && anchor.atom != NO_ATOM) & WHOLE_CLUSTER;
    while (left) {
        begin_pass(own, mine, left);
        constexpr bool has_short_loop = FORM == LJ_MIXED && !(VARIANT & WITH_LONG_SERIES);
        if (has_short_loop && mine.order.with_lj <= CLUSTER_ATOMS / 2)
            walk_row<VARIANT, FORM, CLUSTER_ATOMS / 2>(launch, own);
        else
            walk_row<VARIANT, FORM, CLUSTER_ATOMS>(launch, own);
        if (VARIANT & WITHOUT_FORCES)
            continue;
        rvec force = sum_across_lanes(own.forces);
        if (lane_index() % 4 == 0)
            add_to_slot(launch, uint32_t(i_atoms[lane_index() / 4].slot), force);
    }
    if (VARIANT & WITH_ENERGY)
        store_energies(launch, own, cluster);
}

template <int VARIANT, int FORM> CBR_INLINE void add_pairs(const md_launch &launch)
{
    __shared__ i_atom i_atoms[PAIR_THREADS / WARP_SIZE][CLUSTER_ATOMS];
    int32_t clusters = listed_clusters(launch);
    int32_t cluster = uniform(warp_index());
    if (thread_index() == thread_count() - 1)
        update_progress(launch.progress);
    if (cluster < clusters)
        add_row<VARIANT, FORM>(launch, cluster, i_atoms[warp_in_block()]);
}

#define PAIR_KERNEL(name, threads, variant, form)  \
    MD_KERNEL(name, threads, pair_blocks(variant)) \
    {                                              \
        add_pairs<variant, form>(launch);          \
    }

MD_PAIR_KERNELS(PAIR_KERNEL)

/* This stands in for the pair kernel where there is none. */
MD_KERNEL(md_update_progress, DEFAULT_THREADS)
{
    if (thread_index() == 0)
        update_progress(launch.progress);
}
