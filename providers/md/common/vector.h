/* Three-vectors. Positions and velocities are vec3. What is computed from their differences is
 * rvec, which is single precision on the GPU. */
#ifndef PROVIDERS_MD_COMMON_VECTOR_H
#define PROVIDERS_MD_COMMON_VECTOR_H

#include "providers/runtime/common/portable.h"

#include <math.h>

#ifdef __CUDACC__
typedef float md_real;
#else
typedef double md_real;
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEFINE_VECTOR(vector, scalar)                                                            \
    typedef struct vector {                                                                      \
        scalar x, y, z;                                                                          \
    } vector;                                                                                    \
    CBR_INLINE vector vector##_of(scalar x, scalar y, scalar z)                                  \
    {                                                                                            \
        vector made = {x, y, z};                                                                 \
        return made;                                                                             \
    }                                                                                            \
    CBR_INLINE vector vector##_add(vector a, vector b)                                           \
    {                                                                                            \
        return vector##_of(a.x + b.x, a.y + b.y, a.z + b.z);                                     \
    }                                                                                            \
    CBR_INLINE vector vector##_sub(vector a, vector b)                                           \
    {                                                                                            \
        return vector##_of(a.x - b.x, a.y - b.y, a.z - b.z);                                     \
    }                                                                                            \
    CBR_INLINE vector vector##_scale(vector a, scalar s)                                         \
    {                                                                                            \
        return vector##_of((a.x) * s, (a.y) * s, (a.z) * s);                                     \
    }                                                                                            \
    CBR_INLINE vector vector##_add_scaled(vector a, vector b, scalar s)                          \
    {                                                                                            \
        return vector##_of(a.x + b.x * s, a.y + b.y * s, a.z + b.z * s);                         \
    }                                                                                            \
    CBR_INLINE scalar vector##_dot(vector a, vector b)                                           \
    {                                                                                            \
        return a.x * b.x + a.y * b.y + a.z * b.z;                                                \
    }                                                                                            \
    CBR_INLINE vector vector##_cross(vector a, vector b)                                         \
    {                                                                                            \
        return vector##_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_VECTOR(vec3, double)
DEFINE_VECTOR(rvec, md_real)

CBR_INLINE vec3 vec3_least(vec3 a, vec3 b)
{
    return vec3_of(fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z));
}

CBR_INLINE vec3 vec3_most(vec3 a, vec3 b)
{
    return vec3_of(fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z));
}

CBR_INLINE rvec to_rvec(vec3 a)
{
    return rvec_of((md_real)a.x, (md_real)a.y, (md_real)a.z);
}

CBR_INLINE vec3 widened(rvec a)
{
    return vec3_of(a.x, a.y, a.z);
}

#ifdef __CUDA_ARCH__
#define SERIES_UNROLLED _Pragma("unroll")
#else
#define SERIES_UNROLLED _Pragma("GCC unroll 24")
#endif

/* The coefficients go from the constant upwards. */
CBR_INLINE float sum_series(const float *series, int terms, float t)
{
#ifdef __CUDA_ARCH__
    float sum = series[terms - 1];
    SERIES_UNROLLED
    for (int n = terms - 2; n >= 0; n--)
        sum = sum * t + series[n];
#else
    /* A CPU would wait on Horner's chain of steps. Two terms at a time halve its length. */
    float sum = terms % 2 ? series[terms - 1] : series[terms - 1] * t + series[terms - 2];
    SERIES_UNROLLED
    for (int n = (terms - 1) / 2 * 2 - 2; n >= 0; n -= 2)
        sum = sum * (t * t) + (series[n + 1] * t + series[n]);
#endif
    return sum;
}

#endif
