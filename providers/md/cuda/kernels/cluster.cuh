/* What the search and the pair loop must agree on. */
#ifndef PROVIDERS_CUDA_KERNELS_MD_CLUSTER_CUH
#define PROVIDERS_CUDA_KERNELS_MD_CLUSTER_CUH

#include "providers/md/cuda/kernels/common.cuh"

constexpr unsigned WHOLE_CLUSTER = (1U << CLUSTER_ATOMS) - 1;

CBR_INLINE bool search_is_due(const md_launch &launch)
{
    return launch.progress->must_search && !launch.progress->alarms.motion_fault;
}

/* Lanes take a cluster's slots in turn, so four have each. */
CBR_INLINE int own_member()
{
    return lane_index() % CLUSTER_ATOMS;
}

/* A cluster's atoms take their seats with those first that feel Lennard-Jones. In water that leaves
 * half of the seats with Coulomb alone to compute. A mask has a bit for each seat. */
struct seating {
    int seat; /* of this lane's atom */
    int dispersive;
};

CBR_INLINE seating take_seats(const md_launch &launch, md_traits traits)
{
    bool dispersive = launch.type_pairs || traits.mixed.depth != 0;
    unsigned front = __ballot_sync(ALL_LANES, dispersive) & WHOLE_CLUSTER;
    int ahead = __popc(front & ((1U << own_member()) - 1));
    return {dispersive ? ahead : __popc(front) + own_member() - ahead, __popc(front)};
}

/* The shell that lies this far beyond the cutoff. */
CBR_INLINE int shell_at(float beyond, float buffer)
{
    return min(max(__float2int_rd(beyond * (ROW_SHELLS / buffer)), 0), ROW_SHELLS - 1);
}

#endif
