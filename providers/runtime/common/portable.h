/* What lets one header be both C for the host and CUDA C++ for the GPU. */
#ifndef PROVIDERS_RUNTIME_COMMON_PORTABLE_H
#define PROVIDERS_RUNTIME_COMMON_PORTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CBR_INLINE static __device__ __forceinline__
#else
#define CBR_INLINE static inline __attribute__((always_inline, unused))
#endif

/* Unrolled loops keep small arrays in a GPU's registers. */
#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

#define WARP_SIZE 32

#define QUOTE(text) #text
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Every fixed-point sum is one of these. It is unsigned so that partial sums may wrap, and it is
 * spelled as CUDA's atomics spell it. */
typedef unsigned long long cbr_word;

CBR_INLINE int bit_length(cbr_word word)
{
#ifdef __CUDACC__
    return 64 - __clzll((long long)word);
#else
    return word ? 64 - __builtin_clzll(word) : 0;
#endif
}

CBR_INLINE int larger(int a, int b)
{
    return a > b ? a : b;
}

CBR_INLINE int smaller(int a, int b)
{
    return a < b ? a : b;
}

CBR_INLINE cbr_word larger_word(cbr_word a, cbr_word b)
{
    return a > b ? a : b;
}

CBR_INLINE cbr_word smaller_word(cbr_word a, cbr_word b)
{
    return a < b ? a : b;
}

CBR_INLINE size_t divide_up(size_t items, size_t group)
{
    return (items + group - 1) / group;
}

#endif
