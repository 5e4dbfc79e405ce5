/* The version calls of a loaded library. */
#ifndef LOADER_LOAD_VERSION_CALLS_H
#define LOADER_LOAD_VERSION_CALLS_H

#include "loader/catalog/catalog.h"

/* The version is unknown if it has no such call, or the call fails. */
cbr_version cbr_ask_version(cbr_library_id library, void *handle);

/* The library's own version, for an answer that may be an interface's. Of the releases that give
 * that answer, it is the nearest to what the files say. */
cbr_version cbr_version_meant(cbr_library_id library, cbr_version answer, cbr_version believed);

/* The CUDA major that it was built for, or 0 if it does not say. */
int cbr_ask_cuda_major(cbr_library_id library, void *handle);

#endif
