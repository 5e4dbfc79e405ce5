/* Rounding to the nearest integer, ties to even. Both versions are exact, so they agree for every
 * |x| < 2^62. Beyond that the result means nothing, but is not undefined behaviour. */
#ifndef PROVIDERS_ASSEMBLE_COMMON_ROUNDING_H
#define PROVIDERS_ASSEMBLE_COMMON_ROUNDING_H

#include "providers/runtime/common/real.h"

#ifdef __CUDACC__

CBR_INLINE cbr_word nearest_word(real x)
{
    return (cbr_word)llrint(x);
}

/* x - nearest_word(x) */
CBR_INLINE real rounded_off(real x)
{
    return x - rint(x);
}

#else

/* Before AVX-512 no vector instruction converts to 64-bit integers. But adding this rounds a number
 * below 2^51 and leaves the integer in the low bits, and a larger one can be done in two halves. */
#define ROUNDER 0x1.8p52

CBR_INLINE cbr_word bits_of(double x)
{
    cbr_word bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

CBR_INLINE cbr_word small_nearest_word(double x)
{
    return bits_of(x + ROUNDER) - bits_of(ROUNDER);
}

CBR_INLINE double small_nearest(double x)
{
    return (x + ROUNDER) - ROUNDER;
}

/* What is left of x after taking away the nearest multiple of 2^32. */
CBR_INLINE double low_half(double x)
{
    return x - small_nearest(x * 0x1p-32) * 0x1p32;
}

CBR_INLINE cbr_word nearest_word(real x)
{
    return (small_nearest_word(x * 0x1p-32) << 32) + small_nearest_word(low_half(x));
}

/* x - nearest_word(x) */
CBR_INLINE real rounded_off(real x)
{
    return (real)(low_half(x) - small_nearest(low_half(x)));
}

#endif
#endif
