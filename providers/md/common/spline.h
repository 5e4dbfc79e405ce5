/* The window that spreads a charge over the grid: a spline with a piece for each of its points. */
#ifndef PROVIDERS_MD_COMMON_SPLINE_H
#define PROVIDERS_MD_COMMON_SPLINE_H

#include "providers/md/common/vector.h"

enum { PME_ORDER = 5 };

/* Each point's weight is a polynomial in the atom's offset from the middle of its cell, in grid
 * spacings. Its coefficients go from the constant upwards. */
typedef struct md_window {
    float pieces[PME_ORDER][PME_ORDER];
} md_window;

/* An atom along one axis of the grid. Entry j is for the point (first + j) mod points. */
typedef struct md_spline {
    int first;
    float weights[PME_ORDER];
    float slopes[PME_ORDER]; /* by the coordinate in grid spacings */
} md_spline;

/* An atom's cell along one axis of the grid, and its offset from the middle of that. */
typedef struct md_grid_place {
    int cell;
    float offset;
} md_grid_place;

/* `fraction` is the position in box vectors, in any image. */
CBR_INLINE md_grid_place place_in_grid(double fraction, int points)
{
    double in_grid = (fraction - floor(fraction)) * points;
    md_grid_place place;
    place.cell = smaller((int)in_grid, points - 1);
    place.offset = (float)(in_grid - place.cell) - 0.5F;
    return place;
}

CBR_INLINE md_spline spline_at(const md_window *window, md_grid_place place)
{
    md_spline spline;
    spline.first = place.cell;
    float offset = place.offset;
    UNROLLED
    for (int j = 0; j < PME_ORDER; j++) {
        const float *piece = window->pieces[j];
        float slope = piece[PME_ORDER - 1], weight = slope * offset + piece[PME_ORDER - 2];
        UNROLLED
        for (int n = PME_ORDER - 3; n >= 0; n--) {
            slope = slope * offset + weight;
            weight = weight * offset + piece[n];
        }
        spline.weights[j] = weight;
        spline.slopes[j] = slope;
    }
    return spline;
}

#endif
