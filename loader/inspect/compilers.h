/* The libraries with which a driver compiles PTX and its other portable code. */
#ifndef LOADER_INSPECT_COMPILERS_H
#define LOADER_INSPECT_COMPILERS_H

#include "loader/inspect/candidate.h"

/* The paths of those that lie beside the driver, in the order of loading. */
cbr_list cbr_driver_compilers(cbr_arena *arena, const cbr_candidate *driver);

/* The driver release in a file's name, as in libnvidia-ml.so.550.54.14; empty if it has none. */
const char *cbr_release_in_name(const char *path);

#endif
