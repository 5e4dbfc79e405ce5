/* nvcc links cudart statically unless it is told not to, and then no soname says which CUDA a file
 * was built for. Its constant strings do, even when it is stripped. */
#ifndef LOADER_INSPECT_STATIC_RUNTIME_H
#define LOADER_INSPECT_STATIC_RUNTIME_H

#include "loader/elf/file.h"

/* This stands for all the runtimes before the catalog's first major. */
enum { CBR_OLDER_RUNTIME = 9000 };

/* The soname by which a file needs a shared runtime, or NULL. */
const char *cbr_shared_runtime(const cbr_elf *elf);

/* The major of the runtime that an open file holds, times 1000, or 0 if it holds none. A runtime
 * after the catalog's newest major is taken for that one. */
int cbr_static_runtime(const cbr_elf *elf);

#endif
