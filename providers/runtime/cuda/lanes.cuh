/* A thread's place in its warp, for every kernel. */
#ifndef PROVIDERS_RUNTIME_CUDA_LANES_CUH
#define PROVIDERS_RUNTIME_CUDA_LANES_CUH

#include "providers/runtime/common/portable.h"

constexpr unsigned ALL_LANES = ~0U;

CBR_INLINE int lane_index()
{
    return int(threadIdx.x % WARP_SIZE);
}

CBR_INLINE int warp_in_block()
{
    return int(threadIdx.x / WARP_SIZE);
}

/* Returns how many of the lanes in a ballot come before this one. */
CBR_INLINE int count_before(unsigned ballot)
{
    return __popc(ballot & ((1U << lane_index()) - 1));
}

/* The sum up to and including this lane. */
template <typename Integer> CBR_INLINE Integer warp_running_sum(Integer value)
{
    UNROLLED
    for (int distance = 1; distance < WARP_SIZE; distance *= 2) {
        Integer earlier = __shfl_up_sync(ALL_LANES, value, distance);
        value += lane_index() >= distance ? earlier : 0;
    }
    return value;
}

#endif
