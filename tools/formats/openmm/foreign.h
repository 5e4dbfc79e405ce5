/* The files of other MD programs, which people give in place of OpenMM's. */
#ifndef CUMD_FOREIGN_H
#define CUMD_FOREIGN_H

#include "loader/base/arena.h"

/* Going by the first bytes of a file, or else by its name, returns what it is and how to convert
 * it. Returns NULL if it is none that is known. */
const char *foreign_advice(cbr_arena *arena, const char *path, const char *start, size_t size);

#endif
