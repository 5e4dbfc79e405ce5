/* Reductions within a warp, and cooperation among the blocks along x, which share a blockIdx.y. */
#ifndef PROVIDERS_RUNTIME_CUDA_GRID_CUH
#define PROVIDERS_RUNTIME_CUDA_GRID_CUH

#include "providers/runtime/cuda/lanes.cuh"

CBR_INLINE unsigned thread_in_grid()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

CBR_INLINE unsigned threads_in_grid()
{
    return gridDim.x * blockDim.x;
}

CBR_INLINE int warp_max(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int distance = 1; distance < WARP_SIZE; distance *= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

/* The sum over the lanes that are a multiple of `Spacing` away. */
template <int Spacing = 1, typename Integer> CBR_INLINE Integer warp_sum(Integer value)
{
    for (int distance = Spacing; distance < WARP_SIZE; distance *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

/* atomicAdd() without a reply. In a kernel that has fences, the compiler asks for one even if it is
 * not used, and that doubles the cost. */
CBR_INLINE void add_to_global(cbr_word *sum, cbr_word term)
{
#ifdef __CUDA_ARCH__
    asm volatile("red.global.add.u64 [%0], %1;" : : "l"(__cvta_generic_to_global(sum)), "l"(term));
#else
    atomicAdd(sum, term);
#endif
}

/* Waits for all blocks along x, which must be resident. Unlike a grid-wide barrier, it lets each
 * blockIdx.y go on by itself. The arrivals add up to 2^31, so the last one flips the counter's top
 * bit and leaves the rest at zero, ready for the next use. */
CBR_INLINE void barrier_along_x(unsigned *counter)
{
    constexpr unsigned TOP_BIT = 1U << 31;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        unsigned before = atomicAdd(counter, blockIdx.x == 0 ? TOP_BIT - (gridDim.x - 1) : 1);
        while (((before ^ *(volatile unsigned *)counter) & TOP_BIT) == 0) {
        }
        __threadfence();
    }
    __syncthreads();
}

#endif
