/* Atoms that leave most of their space empty, for the tests of the neighbour searches. */
#ifndef TESTS_SCATTER_H
#define TESTS_SCATTER_H

#include <stdbool.h>
#include <stdint.h>

typedef enum body_shape { DROPLET, SLAB, WIRE, DIAGONAL_WIRE } body_shape;

/* A body of atoms near the points of a lattice, round the origin, and some that are apart from it.
 * Lengths are in lattice spacings. */
typedef struct scatter {
    const char *name;
    body_shape shape;

    /* The box is periodic if `edge` is set. The body lies across its faces, and a slab or a wire
     * joins its own images. Each vector leans by `shear` times the ones before it. */
    double edge, shear;

    /* Every `period`-th atom is moved by `way`, or if they are `strays`, by a random part of it. */
    int32_t period;
    bool strays;
    double way[3];

    double centre; /* along each axis */
} scatter;

/* The first is a droplet by itself, with no space round it. The last has no name. */
extern const scatter scatters[];

/* Half of these atoms are each alone in a very large space. */
extern const scatter droplet_in_vapour;

/* Sets the positions and the box, and returns whether that is periodic. */
bool scatter_atoms(const scatter *how, int32_t count, double spacing, double (*positions)[3],
                   double box[3][3]);

#endif
