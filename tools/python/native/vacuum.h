/* Slabs and wires, for an inference that is periodic along every vector of its cell or along none.
 */
#ifndef TOOLS_PYTHON_NATIVE_VACUUM_H
#define TOOLS_PYTHON_NATIVE_VACUUM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct vacuum_atoms {
    int32_t count;
    const double *coordinates; /* [count][3] */
    const int32_t *types;      /* an atom of a negative type does not count */
} vacuum_atoms;

/* Replaces each vector of `cell` that is not periodic by one at right angles to the others, and so
 * long that no atom is within `cutoff` of an image along it. The energy, the forces and the virial
 * are then those of the open system. At least one vector must be periodic. */
void vacuum_add(double cell[9], const bool periodic[3], vacuum_atoms atoms, double cutoff);

#endif
