/* What the search and the pair loop must agree on. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_CLUSTER_CUH
#define PROVIDERS_MD_CUDA_KERNELS_CLUSTER_CUH

#include "providers/md/cuda/kernels/common.cuh"

constexpr unsigned WHOLE_CLUSTER = (1U << CLUSTER_ATOMS) - 1;

CBR_INLINE bool search_is_due(const md_launch &launch)
{
    return launch.progress->must_search && !launch.progress->alarms.motion_fault;
}

/* The kernels after the binning ask this instead. */
CBR_INLINE bool atoms_were_binned(const md_launch &launch)
{
    return search_is_due(launch) && launch.progress->alarms.needed_row != TABLE_IS_FULL;
}

CBR_INLINE rvec fixed3_difference(md_fixed3 from, md_fixed3 to, float nm_per_fixed)
{
    return rvec_scale(rvec_of(float(int32_t(to.x - from.x)), float(int32_t(to.y - from.y)),
                              float(int32_t(to.z - from.z))),
                      nm_per_fixed);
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
    bool with_lj = launch.type_pairs || lj.mixed.epsilon_part != 0;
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
