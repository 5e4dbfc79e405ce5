/* What the search and the pair loops must agree on. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_CLUSTER_CUH
#define PROVIDERS_MD_CUDA_KERNELS_CLUSTER_CUH

#include "providers/md/cuda/kernels/common.cuh"

constexpr unsigned WHOLE_CLUSTER = (1U << CLUSTER_ATOMS) - 1;

CBR_INLINE bool search_is_due(const md_launch &launch)
{
    return launch.progress->must_search && !launch.progress->alarms.motion_fault &&
           launch.progress->alarms.needed_row != BOX_IS_COARSE;
}

CBR_INLINE rvec fixed3_difference(md_fixed3 from, md_fixed3 to, float nm_per_fixed)
{
    return rvec_scale(rvec_of(float(int32_t(to.x - from.x)), float(int32_t(to.y - from.y)),
                              float(int32_t(to.z - from.z))),
                      nm_per_fixed);
}

/* There are none while the list is not whole. A mask keeps the three loads in flight together. */
CBR_INLINE int32_t listed_clusters(const md_launch &launch)
{
    const md_progress *progress = launch.progress;
    bool is_whole = !(progress->alarms.needed_row | progress->alarms.motion_fault);
    return uniform((progress->slot_count & -int32_t(is_whole)) / CLUSTER_ATOMS);
}

CBR_INLINE void add_to_slot(const md_launch &launch, uint32_t slot, rvec force)
{
    if (force_size(force) != 0)
        add_fixed_force(sums_of_slot(launch, slot), SUM_GROUP,
                        checked_force(launch, force, launch.list.atoms[slot]));
}

CBR_INLINE md_fixed3 from_lane(md_fixed3 value, int lane)
{
    return {__shfl_sync(ALL_LANES, value.x, lane), __shfl_sync(ALL_LANES, value.y, lane),
            __shfl_sync(ALL_LANES, value.z, lane)};
}

/* Lanes take a cluster's slots in turn, so four have each. */
CBR_INLINE int atom_in_cluster()
{
    return lane_index() % CLUSTER_ATOMS;
}

/* The i-atoms are ordered with those first that feel Lennard-Jones. In water that leaves half of
 * them with Coulomb alone to compute. A mask has a bit for each i-atom, in this order. */
struct i_order {
    int i_index; /* of this lane's atom */
    int with_lj;
};

CBR_INLINE i_order order_i_atoms(const md_launch &launch, md_lj_params lj)
{
    /* With || the load would come late, and be waited for by itself. */
    bool with_lj = bool(launch.type_pairs) | bool(__float_as_uint(lj.mixed.epsilon_part));
    unsigned front = __ballot_sync(ALL_LANES, with_lj) & WHOLE_CLUSTER;
    int ahead = __popc(front & ((1U << atom_in_cluster()) - 1));
    return {with_lj ? ahead : __popc(front) + atom_in_cluster() - ahead, __popc(front)};
}

/* Returns the shell that lies this far beyond the cutoff. */
CBR_INLINE int shell_at(float beyond, float buffer)
{
    return min(max(__float2int_rd(beyond * (ROW_SHELLS / buffer)), 0), ROW_SHELLS - 1);
}

#endif
