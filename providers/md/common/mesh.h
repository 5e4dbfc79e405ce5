/* PME's convolution, and the way from the grid's axes back to space. */
#ifndef PROVIDERS_MD_COMMON_MESH_H
#define PROVIDERS_MD_COMMON_MESH_H

#include "providers/md/common/box.h"
#include "providers/md/common/geometry.h"
#include "providers/md/common/spline.h"

enum { SPECTRUM_TERMS = 16 };

/* The mesh's share of each wave, by the square m of its cycles in a nm. Ewald's is exp(decay m). A
 * prolate one has no decay, and is a series in m series_scale - 1, until that passes 1. */
typedef struct md_spectrum {
    float decay, series_scale;
    float series[SPECTRUM_TERMS];
} md_spectrum;

/* The box, as the mesh sees it. */
typedef struct md_lattice {
    float ax, ay, az, by, bz, cz; /* the reciprocal vectors' components that are not zero */
    float strength;               /* 1 / (pi V) */
} md_lattice;

CBR_INLINE md_lattice lattice_of(const md_box *box)
{
    md_lattice lattice;
    lattice.ax = (float)box->recip_a.x;
    lattice.ay = (float)box->recip_a.y;
    lattice.az = (float)box->recip_a.z;
    lattice.by = (float)box->recip_b.y;
    lattice.bz = (float)box->recip_b.z;
    lattice.cz = (float)box->recip_c.z;
    lattice.strength = (float)(1 / (MD_PI * box_volume(box)));
    return lattice;
}

CBR_INLINE float signed_frequency(int index, int points)
{
    return (float)(2 * index < points ? index : index - points);
}

/* A transform of real data keeps half of one axis. The other half mirrors these entries. */
CBR_INLINE bool has_mirror(int index, int points)
{
    return index > 0 && 2 * index < points;
}

CBR_INLINE float share_of_wave(const md_spectrum *spectrum, float square)
{
    if (spectrum->decay != 0)
        return expf(spectrum->decay * square);
    float t = square * spectrum->series_scale - 1;
    return t < 1 ? sum_series(spectrum->series, SPECTRUM_TERMS, t) : 0;
}

/* What turns the charges' transform into the potential's, but for the window's moduli. */
CBR_INLINE float influence(const md_spectrum *spectrum, const md_lattice *lattice, float i, float j,
                           float k)
{
    float x = i * lattice->ax;
    float y = i * lattice->ay + j * lattice->by;
    float z = i * lattice->az + j * lattice->bz + k * lattice->cz;
    float square = x * x + y * y + z * z;
    return square > 0 ? lattice->strength * share_of_wave(spectrum, square) / square : 0;
}

/* `slopes` are the potential's, by the coordinates in grid spacings. */
CBR_INLINE rvec mesh_force(const md_lattice *lattice, const int32_t grid[3], float charge,
                           const float slopes[3])
{
    float a = -charge * (float)grid[0] * slopes[0];
    float b = -charge * (float)grid[1] * slopes[1];
    float c = -charge * (float)grid[2] * slopes[2];
    return rvec_of(a * lattice->ax, a * lattice->ay + b * lattice->by,
                   a * lattice->az + b * lattice->bz + c * lattice->cz);
}

CBR_INLINE int wrapped_point(int index, int points)
{
    return index < points ? index : index - points;
}

#endif
