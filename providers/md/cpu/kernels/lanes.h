/* What the kernels share for working on a cluster's eight atoms at once. */
#ifndef PROVIDERS_MD_CPU_KERNELS_LANES_H
#define PROVIDERS_MD_CPU_KERNELS_LANES_H

#include "providers/md/common/cells.h"

#include <string.h>

enum { LANES = CLUSTER_ATOMS };

#define EACH_LANE _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++)

/* A sum of these stays in a register through a loop, where an array would go through memory. */
typedef float float_lanes __attribute__((vector_size(LANES * sizeof(float)), may_alias));
typedef int32_t int_lanes __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef uint32_t fixed_lanes __attribute__((vector_size(LANES * sizeof(uint32_t)), may_alias));

/* The order is fixed, whatever the width of the processor's vectors. */
CBR_INLINE float lane_sum(const float_lanes *all)
{
    typedef float half_lanes __attribute__((vector_size(sizeof(float_lanes) / 2)));
    float_lanes v = *all;
    half_lanes half = (half_lanes){v[0], v[1], v[2], v[3]} + (half_lanes){v[4], v[5], v[6], v[7]};
    half += (half_lanes){half[2], half[3], half[2], half[3]};
    return half[0] + half[1];
}

#define EVERY_BYTE 0x0101010101010101U

/* Both architectures are little-endian, so lane k is byte k of the word. */
CBR_INLINE uint64_t word_of(const uint8_t bytes[LANES])
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#endif
