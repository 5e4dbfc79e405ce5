/* The normals of common/random.h, from the same random bits. The C library's logarithm and sine
 * take one number at a time, so these series stand in for them, to a float's precision. */
#ifndef PROVIDERS_MD_CPU_KERNELS_NOISE_H
#define PROVIDERS_MD_CPU_KERNELS_NOISE_H

#include "providers/md/common/geometry.h"
#include "providers/md/common/random.h"

/* With x = 2^n m and m near 1, the rest is 2 atanh((m - 1) / (m + 1)). */
CBR_INLINE float series_log(float x)
{
    const int32_t root_of_half = 0x3F3504F3, exponent_unit = 1 << 23;
    union {
        float value;
        int32_t bits;
    } m = {x};
    int32_t n = (m.bits - root_of_half) >> 23;
    m.bits -= n * exponent_unit;
    float s = (m.value - 1) / (m.value + 1), z = s * s;
    float rest = s * (2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9)))));
    return (float)n * (float)M_LN2 + rest;
}

/* Taylor's series up to a quarter of a turn: the cosine's if `first` is 1, and if it is 2 the
 * sine's over its angle. */
CBR_INLINE float series_wave(int first, float square)
{
    float sum = 1;
#pragma GCC unroll 6
    for (int n = first + 10; n > 0; n -= 2)
        sum = 1 - sum * (square * (1 / (float)(n * (n + 1))));
    return sum;
}

CBR_INLINE void series_normals(uint32_t radius_bits, uint32_t angle_bits, float *first,
                               float *second)
{
    float radius = sqrtf(-2 * series_log(((float)radius_bits + 0.5F) * 0x1p-32F));
    float half = (float)(int32_t)(angle_bits ^ 1U << 31) * (float)(MD_PI * 0x1p-32);
    float sine = half * series_wave(2, half * half), cosine = series_wave(1, half * half);
    *first = radius * (2 * sine * cosine);
    *second = radius * (cosine * cosine - sine * sine);
}

#endif
