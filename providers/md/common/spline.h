/* PME's cardinal B-splines. */
#ifndef PROVIDERS_MD_COMMON_SPLINE_H
#define PROVIDERS_MD_COMMON_SPLINE_H

#include "providers/md/common/vector.h"

enum { PME_ORDER = 5 };

/* An atom along one axis of the grid. Entry j is for the point (first + j) mod points. */
typedef struct md_spline {
    int first;
    float weights[PME_ORDER];
    float slopes[PME_ORDER]; /* by the coordinate in grid spacings */
} md_spline;

CBR_INLINE void raise_spline_order(float *weights, int order, float t)
{
    float scale = 1.0F / (float)(order - 1);
    weights[order - 1] = scale * t * weights[order - 2];
    UNROLLED
    for (int j = PME_ORDER - 2; j > 0; j--)
        if (j < order - 1)
            weights[j] = scale * ((t + (float)(order - 1 - j)) * weights[j - 1] +
                                  ((float)(j + 1) - t) * weights[j]);
    weights[0] *= scale * (1 - t);
}

/* `fraction` is the position in box vectors, in any image. */
CBR_INLINE md_spline spline_at(double fraction, int points)
{
    double in_grid = (fraction - floor(fraction)) * points;
    md_spline spline;
    spline.first = smaller((int)in_grid, points - 1);
    float t = (float)(in_grid - spline.first);

    spline.weights[0] = 1 - t;
    spline.weights[1] = t;
    UNROLLED
    for (int order = 3; order < PME_ORDER; order++)
        raise_spline_order(spline.weights, order, t);
    UNROLLED
    for (int j = 0; j < PME_ORDER; j++)
        spline.slopes[j] =
            (j > 0 ? spline.weights[j - 1] : 0) - (j < PME_ORDER - 1 ? spline.weights[j] : 0);
    raise_spline_order(spline.weights, PME_ORDER, t);
    return spline;
}

#endif
