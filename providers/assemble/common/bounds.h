/* How large a sum can become, found in ways that do not depend on the order of the work.
 *
 * Terms come in chunks. A chunk's level is the biased exponent of its largest term, and a bound is
 * about log2 of the sum of 2^level over all chunks. Because it bounds the sum of all magnitudes, it
 * holds however the terms are dealt out among accumulators.
 *
 * A sample predicts the bound, so that summing can start at once. A histogram of the levels, made
 * while summing, gives the true one. If the prediction was bad, the sum is made again. */
#ifndef PROVIDERS_ASSEMBLE_COMMON_BOUNDS_H
#define PROVIDERS_ASSEMBLE_COMMON_BOUNDS_H

#include "providers/runtime/common/portable.h"

enum {
    CHUNK_BITS = 5,
    CHUNK_SIZE = 1 << CHUNK_BITS,

    SAMPLE_SIZE = 128,
    SAMPLE_WEIGHT_BITS = 23, /* a whole sample's weight fits an int */

    /* A bin holds the sum of 2^(level % 32), which cannot wrap with fewer than 2^32 chunks. */
    LEVELS_PER_BIN = 32,
    HISTOGRAM_BINS = 2048 / LEVELS_PER_BIN,

    PREDICTION_MARGIN = 2, /* bits added to what the sample suggests */
    PREDICTION_SLACK = 5   /* bits of resolution that a high prediction may waste */
};

#define NO_CHUNK UINT32_MAX

/* The sample is stratified: each of SAMPLE_SIZE strata gives one chunk, or NO_CHUNK if it is empty.
 * The place within a stratum follows the golden ratio, to keep out of step with a crystal. */
CBR_INLINE uint32_t sampled_chunk(uint32_t stratum, uint32_t chunks)
{
    uint64_t begin = (uint64_t)stratum * chunks / SAMPLE_SIZE;
    uint64_t end = (uint64_t)(stratum + 1) * chunks / SAMPLE_SIZE;
    uint32_t place = stratum * 0x9E3779B9U;
    return begin == end ? NO_CHUNK : (uint32_t)(begin + (place * (end - begin) >> 32));
}

/* 2^level, relative to the sample's `top` level. */
CBR_INLINE int sample_weight(int level, int top)
{
    int shift = level - top + SAMPLE_WEIGHT_BITS;
    return level > 0 && shift >= 0 ? 1 << shift : 0;
}

/* `weight` is the sum of sample_weight() over the sample. */
CBR_INLINE int predicted_bound(int top, int weight, uint32_t chunks)
{
    if (weight == 0)
        return 0;
    cbr_word population = chunks > SAMPLE_SIZE ? chunks : (uint32_t)SAMPLE_SIZE;
    int bits = bit_length((cbr_word)weight * population / SAMPLE_SIZE);
    return top - SAMPLE_WEIGHT_BITS + bits + PREDICTION_MARGIN;
}

/* Two histograms merge by adding their bins. */
CBR_INLINE void add_to_histogram(cbr_word *bins, int level)
{
    if (level > 0)
        bins[(unsigned)level / LEVELS_PER_BIN] += 1ULL << (unsigned)level % LEVELS_PER_BIN;
}

/* The true bound is the largest of these. The top two bins are each worth less than 2^bound, and
 * all others together less than a quarter of it, so the sum of 2^level is below 2.25 * 2^bound. */
CBR_INLINE int bin_bound(cbr_word count, int bin)
{
    return count ? bit_length(count) + bin * LEVELS_PER_BIN : 0;
}

/* The bound that the results are made with. */
CBR_INLINE int settled_bound(int predicted, int counted)
{
    bool holds = counted <= predicted && predicted - counted <= PREDICTION_SLACK;
    return holds ? predicted : counted;
}

#endif
