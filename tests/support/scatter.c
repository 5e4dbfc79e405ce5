#include "scatter.h"

#include <math.h>
#include <stdlib.h>

/* With MD's spacing, this is nearly the largest coordinate. */
#define FAR 3.9e6

enum { ONE_ATOM = INT32_MAX, THICKNESS = 3 };

const scatter scatters[] = {
    {"a droplet"},
    {"an atom along x", .period = ONE_ATOM, .way = {4e4, 0, 0}},
    {"a far atom along y", .period = ONE_ATOM, .way = {0, -FAR, 0}},
    {"a far atom along z", .period = ONE_ATOM, .way = {0, 0, -FAR}},
    {"an atom along the diagonal", .period = ONE_ATOM, .way = {4e4, 4e4, 4e4}},
    {"a far atom along the diagonal", .period = ONE_ATOM, .way = {-FAR, -FAR, -FAR}},
    {"several far atoms", .period = 50, .strays = true, .way = {FAR, FAR, FAR}},
    {"a droplet above another", .period = 2, .way = {0, 0, 4096}},
    {"two droplets", .period = 2, .way = {FAR, -FAR, FAR}},
    {"a diagonal wire", DIAGONAL_WIRE},
    {"a droplet in a large cell", .edge = 2000, .centre = 1000},
    {"a droplet across the faces", .edge = 2000},
    {"a droplet in a triclinic cell", .edge = 2000, .shear = 0.37},
    {"a droplet in a vast triclinic cell", .edge = FAR, .shear = -0.49},
    {"a slab", SLAB, .edge = 1e5},
    {"a wire", WIRE, .edge = 1e5, .shear = 0.21},
    {NULL},
};

const scatter droplet_in_vapour = {"a droplet in vapour", .period = 2, .strays = true,
                                   .way = {1000, 1000, 1000}};

static void count_points(body_shape shape, int32_t count, int32_t points[3])
{
    int32_t across = shape == DROPLET ? (int32_t)ceil(cbrt(count))
                     : shape == SLAB  ? (int32_t)ceil(sqrt((double)count / THICKNESS))
                                      : THICKNESS;
    points[0] = points[1] = across;
    points[2] = (count - 1) / (across * across) + 1;
}

static void set_box(const scatter *how, const int32_t points[3], double spacing, double box[3][3])
{
    for (int row = 0; row < 3; row++) {
        bool joins = how->shape == (row < 2 ? SLAB : WIRE);
        for (int axis = 0; axis < 3; axis++)
            box[row][axis] = axis < row ? how->shear * box[axis][axis] : 0;
        box[row][row] = spacing * (joins ? points[row] : how->edge);
    }
}

bool scatter_atoms(const scatter *how, int32_t count, double spacing, double (*positions)[3],
                   double box[3][3])
{
    unsigned short seed[3] = {1, 2, 3};
    int32_t points[3];
    count_points(how->shape, count, points);
    for (int32_t atom = 0; atom < count; atom++) {
        const int32_t point[3] = {atom % points[0], atom / points[0] % points[1],
                                  atom / points[0] / points[1]};
        bool is_moved = how->period && atom % how->period == 0;
        for (int axis = 0; axis < 3; axis++) {
            double x = how->centre + point[axis] - 0.5 * points[axis] + 0.24 * erand48(seed);
            if (how->shape == DIAGONAL_WIRE && axis < 2)
                x += point[2];
            if (is_moved)
                x += how->way[axis] * (how->strays ? 2 * erand48(seed) - 1 : 1);
            positions[atom][axis] = spacing * x;
        }
    }
    if (how->edge > 0)
        set_box(how, points, spacing, box);
    return how->edge > 0;
}
