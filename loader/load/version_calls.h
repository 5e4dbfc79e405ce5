/* The version calls of a loaded library. */
#ifndef LOADER_LOAD_VERSION_CALLS_H
#define LOADER_LOAD_VERSION_CALLS_H

#include "loader/catalog/catalog.h"

/* The version is unknown if it has no such call, or the call fails. */
cbr_version cbr_ask_version(cbr_library_id library, void *handle);

/* The CUDA major that it was built for, or 0 if it does not say. */
int cbr_ask_cuda_major(cbr_library_id library, void *handle);

#endif
