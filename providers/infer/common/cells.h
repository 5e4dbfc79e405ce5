/* Dividing a frame into cells that are at least the cutoff across, where the box allows.
 *
 * Cells are as small in an empty box as in a full one. Where they far outnumber the atoms, only
 * those that have atoms are kept, in a hash table. */
#ifndef PROVIDERS_INFER_COMMON_CELLS_H
#define PROVIDERS_INFER_COMMON_CELLS_H

#include "providers/infer/common/layout.h"

#include <math.h>

#define MAX_COORDINATE 1e9
#define MAX_IMAGES 1e5 /* of the box, within the cutoff of an atom */

/* Cells are a little wider than they need be, in case an atom is rounded into the next. */
#define CELL_SLACK (1 + 1e-6)

/* With this many cells along a vector, the slack still covers the rounding. */
#define MOST_PLACES 1e9

typedef struct infer_box {
    double origin[3];
    double inverse[3][3]; /* each row turns a position into a fraction of one vector */
    double heights[3];    /* between opposite faces; NaN or 0 in a flat box */
} infer_box;

CBR_INLINE double dot3(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

CBR_INLINE void invert_box(const double *vectors, infer_box *box)
{
    UNROLLED
    for (size_t axis = 0; axis < 3; axis++) {
        const double *a = vectors + 3 * ((axis + 1) % 3), *b = vectors + 3 * ((axis + 2) % 3);
        const double normal[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                                  a[0] * b[1] - a[1] * b[0]};
        double volume = dot3(normal, vectors + 3 * axis);
        UNROLLED
        for (int k = 0; k < 3; k++)
            box->inverse[axis][k] = normal[k] / volume;
        box->heights[axis] = fabs(volume) / sqrt(dot3(normal, normal));
    }
}

CBR_INLINE bool is_usable_box(const infer_box *box, double cutoff)
{
    double images = 1;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        double height = box->heights[axis];
        images *= height <= MAX_COORDINATE ? 2 * ceil(cutoff / height) + 1 : INFINITY;
    }
    return images <= MAX_IMAGES;
}

/* An open frame's box spans its atoms along each axis. With none, `low` is above `high`. */
CBR_INLINE void enclose_axis(int axis, double low, double high, double cutoff, infer_box *box,
                             infer_scene *scene)
{
    box->origin[axis] = low <= high ? low : 0;
    scene->vectors[axis][axis] = fmax(high - low, 2 * cutoff);
}

/* The table never has more entries than this. As a hash table, it is then under half full. */
CBR_INLINE size_t most_cells(int32_t atoms)
{
    return 2 * (size_t)atoms + 64;
}

CBR_INLINE void choose_cells(const infer_box *box, double cutoff, int32_t atoms, infer_scene *scene)
{
    double cells = 1, most = (double)most_cells(atoms);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        double height = box->heights[axis];
        double count = fmax(1.0, fmin(floor(height / (cutoff * CELL_SLACK)), MOST_PLACES));
        scene->counts[axis] = (int32_t)count;
        scene->reaches[axis] =
            larger((int32_t)ceil(cutoff * CELL_SLACK * count / height - 1e-9), 1);
        cells *= count;
    }
    scene->sparse = cells > most;
    scene->cell_count = (int32_t)fmin(cells, most);
}

/* Returns the atom's image within the box, and sets the place of its cell. */
CBR_INLINE infer_atom locate_atom(const infer_box *box, const infer_scene *scene, infer_atom atom,
                                  int32_t place[3])
{
    const double relative[3] = {atom.x - box->origin[0], atom.y - box->origin[1],
                                atom.z - box->origin[2]};
    UNROLLED
    for (int axis = 2; axis >= 0; axis--) {
        double fraction = dot3(relative, box->inverse[axis]);
        if (scene->periodic && !(fraction >= 0 && fraction < 1)) {
            double image = floor(fraction);
            fraction -= image;
            atom.x -= image * scene->vectors[axis][0];
            atom.y -= image * scene->vectors[axis][1];
            atom.z -= image * scene->vectors[axis][2];
        }
        int32_t count = scene->counts[axis];
        place[axis] = smaller((int32_t)(fraction * count), count - 1);
    }
    return atom;
}

#endif
