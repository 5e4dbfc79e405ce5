/* Polynomials that stand in for smooth functions, since a kernel can sum them quickly. */
#ifndef PROVIDERS_MD_COMMON_MODEL_SERIES_H
#define PROVIDERS_MD_COMMON_MODEL_SERIES_H

#include "providers/md/common/layout.h"

/* A polynomial in t, from the constant upwards. */
typedef struct md_series {
    double terms[MD_LONG_SERIES];
} md_series;

/* A function of t from -1 to 1, as a sum of Chebyshev's polynomials. The weight after the last one
 * that is used tells what is left out. */
typedef struct md_chebyshev {
    double weights[MD_LONG_SERIES + 1];
} md_chebyshev;

md_chebyshev cbr_md_fit(double (*function)(const void *context, double t), const void *context);
md_series cbr_md_truncate(const md_chebyshev *fit, int terms);
void cbr_md_round_series(const md_series *series, int terms, float *rounded);

static inline double series_at(const md_series *series, double t)
{
    double sum = 0;
    for (int n = MD_LONG_SERIES; n-- > 0;)
        sum = sum * t + series->terms[n];
    return sum;
}

#endif
