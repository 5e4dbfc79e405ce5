#include "tools/python/native/vacuum.h"

#include <math.h>
#include <stddef.h>

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Vectors that span no plane give NaN, and inference then refuses the cell. */
static void set_unit_normal(const double *a, const double *b, double *normal)
{
    const double cross[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                             a[0] * b[1] - a[1] * b[0]};
    double length = sqrt(dot(cross, cross));
    for (int k = 0; k < 3; k++)
        normal[k] = cross[k] / length;
}

/* The coordinate axis along which a vector is shortest is never parallel to it. */
static void set_any_unit_normal(const double *vector, double *normal)
{
    int shortest = 0;
    for (int k = 1; k < 3; k++)
        shortest = fabs(vector[k]) < fabs(vector[shortest]) ? k : shortest;
    double axis[3] = {0};
    axis[shortest] = 1;
    set_unit_normal(vector, axis, normal);
}

static double extent_along(const double *direction, vacuum_atoms atoms)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t atom = 0; atom < (size_t)atoms.count; atom++) {
        if (atoms.types[atom] < 0)
            continue;
        double height = dot(direction, atoms.coordinates + 3 * atom);
        low = fmin(low, height);
        high = fmax(high, height);
    }
    return fmax(high - low, 0);
}

void vacuum_add(double cell[9], const bool periodic[3], vacuum_atoms atoms, double cutoff)
{
    bool known[3] = {periodic[0], periodic[1], periodic[2]};
    for (size_t axis = 0; axis < 3; axis++) {
        if (known[axis])
            continue;
        size_t next = (axis + 1) % 3, last = (axis + 2) % 3;
        double *vector = cell + 3 * axis;
        if (known[next] && known[last])
            set_unit_normal(cell + 3 * next, cell + 3 * last, vector);
        else
            set_any_unit_normal(cell + 3 * (known[next] ? next : last), vector);
        double length = extent_along(vector, atoms) + 2 * cutoff;
        for (int k = 0; k < 3; k++)
            vector[k] *= length;
        known[axis] = true;
    }
}
