/* What the kernels share for working on a cluster's eight atoms at once. */
#ifndef PROVIDERS_MD_CPU_KERNELS_LANES_H
#define PROVIDERS_MD_CPU_KERNELS_LANES_H

#include "providers/md/common/cells.h"

#include <string.h>

enum { LANES = CLUSTER_ATOMS };

#define EACH_LANE _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++)

/* The compiler keeps these in registers, where it would keep an array in memory. */
typedef float float_lanes __attribute__((vector_size(LANES * sizeof(float)), may_alias));

#define EVERY_BYTE 0x0101010101010101U

/* Both architectures are little-endian, so lane k is byte k of the word. */
CBR_INLINE uint64_t word_of(const uint8_t bytes[LANES])
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#endif
