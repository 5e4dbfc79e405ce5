/* The nonbonded forces by their definitions, in double precision and over all pairs. It shares no
 * arithmetic with the providers. */
#ifndef TESTS_MD_REFERENCE_H
#define TESTS_MD_REFERENCE_H

#include "tests/providers/md/sample.h"

typedef struct reference {
    double lennard_jones, coulomb, reciprocal, dispersion;
    double magnitude; /* the sum of the sizes of all pairs' energies */
    vec3 forces[MAX_ATOMS];
} reference;

/* PME's reciprocal part is Ewald's sum, so `alpha` must be small enough for that to be quick. Free
 * the result with free(). */
reference *reference_for(const sample *subject, double alpha);

#endif
