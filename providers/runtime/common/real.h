/* The floating-point type of a source that is compiled once for each CBR_PRECISION, 32 and 64. A
 * number's level is its biased exponent. */
#ifndef PROVIDERS_RUNTIME_COMMON_REAL_H
#define PROVIDERS_RUNTIME_COMMON_REAL_H

#include "providers/runtime/common/portable.h"

#include <string.h>

#ifdef __FAST_MATH__
#error "With -ffast-math, results would differ from one provider to the next."
#endif

#if CBR_PRECISION == 32
typedef float real;
typedef uint32_t real_bits;
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };
#elif CBR_PRECISION == 64
typedef double real;
typedef uint64_t real_bits;
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };
#else
#error "Define CBR_PRECISION as 32 or 64."
#endif

/* The level of infinity and NaN. */
enum { NOT_FINITE_LEVEL = 2 * EXPONENT_BIAS + 1 };

CBR_INLINE real real_from_bits(real_bits bits)
{
    real x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The bits of |x|. They sort as the magnitudes do, and NaN sorts last. */
CBR_INLINE real_bits magnitude_bits(real x)
{
    real_bits bits;
    memcpy(&bits, &x, sizeof bits);
    return bits & (~(real_bits)0 >> 1);
}

/* The largest magnitude of the three. Unlike fmax(), it does not drop a NaN. */
CBR_INLINE real largest_magnitude(const real vector[3])
{
    real_bits x = magnitude_bits(vector[0]);
    real_bits y = magnitude_bits(vector[1]);
    real_bits z = magnitude_bits(vector[2]);
    real_bits xy = x > y ? x : y;
    return real_from_bits(xy > z ? xy : z);
}

/* 0 for zero. Otherwise the least level from 1 up with |x| < 2^(level - EXPONENT_BIAS + 1). */
CBR_INLINE int level_of(real x)
{
    real_bits bits = magnitude_bits(x);
    return larger((int)(bits >> MANTISSA_BITS), bits != 0);
}

CBR_INLINE bool is_finite(real x)
{
    return level_of(x) != NOT_FINITE_LEVEL;
}

/* The result must be a normal number. */
CBR_INLINE real power_of_two(int exponent)
{
    return real_from_bits((real_bits)(exponent + EXPONENT_BIAS) << MANTISSA_BITS);
}

/* Processors differ in the NaN that they make, so failed outputs get this one. */
CBR_INLINE real quiet_nan(void)
{
    return real_from_bits((real_bits)(2 * NOT_FINITE_LEVEL + 1) << (MANTISSA_BITS - 1));
}

#endif
