/* Random numbers that are a function of the seed, the step and the atom, so that they depend on
 * no order of work and need no saved state. */
#ifndef PROVIDERS_MD_COMMON_RANDOM_H
#define PROVIDERS_MD_COMMON_RANDOM_H

#include "providers/md/common/vector.h"

typedef struct md_random_bits {
    uint32_t a, b, c, d;
} md_random_bits;

/* Each use has its own stream, so they may share a seed. */
typedef enum md_random_use {
    MD_FOR_THERMOSTAT,
    MD_FOR_BAROSTAT,
    MD_FOR_VELOCITIES,
    MD_FOR_MINIMISER,
    MD_FOR_COLLISIONS,
    MD_FOR_REBOUNDS
} md_random_use;

/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011). */
CBR_INLINE md_random_bits philox(md_random_bits counter, uint64_t key)
{
    uint32_t low_key = (uint32_t)key;
    uint32_t high_key = (uint32_t)(key >> 32);
    UNROLLED
    for (int pass = 0; pass < 10; pass++) {
        uint64_t first = (uint64_t)counter.a * 0xD2511F53U;
        uint64_t second = (uint64_t)counter.c * 0xCD9E8D57U;
        counter.a = (uint32_t)(second >> 32) ^ counter.b ^ low_key;
        counter.b = (uint32_t)second;
        counter.c = (uint32_t)(first >> 32) ^ counter.d ^ high_key;
        counter.d = (uint32_t)first;
        low_key += 0x9E3779B9U;
        high_key += 0xBB67AE85U;
    }
    return counter;
}

CBR_INLINE md_random_bits random_bits(uint64_t seed, md_random_use use, int64_t step, int32_t atom)
{
    md_random_bits counter = {(uint32_t)atom, (uint32_t)use, (uint32_t)step,
                              (uint32_t)((uint64_t)step >> 32)};
    return philox(counter, seed);
}

/* The result is strictly between 0 and 1. */
CBR_INLINE double uniform_of(uint32_t bits)
{
    return ((double)bits + 0.5) * 0x1p-32;
}

/* Two standard normals, by Box and Muller's method. The tails reach 6.7. */
CBR_INLINE void normals_of(uint32_t radius_bits, uint32_t angle_bits, float *first, float *second)
{
    float radius = sqrtf(-2 * logf(((float)radius_bits + 0.5F) * 0x1p-32F));
    float half_turns = (float)angle_bits * 0x1p-31F - 1;
#ifdef __CUDA_ARCH__
    sincospif(half_turns, first, second);
#else
    *first = sinf((float)M_PI * half_turns);
    *second = cosf((float)M_PI * half_turns);
#endif
    *first *= radius;
    *second *= radius;
}

/* Three standard normals, multiplied by `scale`. */
CBR_INLINE vec3 normal_vector(md_random_bits bits, float scale)
{
    float x, y, z, spare;
    normals_of(bits.a, bits.b, &x, &y);
    normals_of(bits.c, bits.d, &z, &spare);
    return vec3_of(x * scale, y * scale, z * scale);
}

#endif
