/* A hash for the neighbour searches' tables, which kernels read. No library's runs on a GPU. */
#ifndef PROVIDERS_RUNTIME_COMMON_HASH_H
#define PROVIDERS_RUNTIME_COMMON_HASH_H

#include "providers/runtime/common/portable.h"

/* The keys of cells lie on a lattice, which one multiplication would map to another lattice, with
 * long runs of collisions for some shapes. The second one, after a fold, breaks that up. */
CBR_INLINE int32_t hash_below(cbr_word key, int32_t bound)
{
    const cbr_word golden_ratio = 0x9E3779B97F4A7C15U;
    key *= golden_ratio;
    key = (key ^ key >> 32) * golden_ratio;
    return (int32_t)((key >> 32) * (cbr_word)bound >> 32);
}

CBR_INLINE int32_t next_probe(int32_t entry, int32_t size)
{
    return entry + 1 < size ? entry + 1 : 0;
}

#endif
