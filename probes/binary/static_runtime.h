/* nvcc links cudart statically unless it is told not to, and then no soname says which CUDA a file
 * was built for. Its constant strings do, even when it is stripped. */
#ifndef PROBES_BINARY_STATIC_RUNTIME_H
#define PROBES_BINARY_STATIC_RUNTIME_H

#include "probes/binary/binary.h"

/* The release of the runtime that a file holds, as 1000 * major + 10 * minor, or 0 if it holds
 * none. The minor is 0 unless the file has PTX to show it. */
int binary_static_runtime(binary *file);

/* Whether `text`, which must outlast the file, stands anywhere among its constant strings. */
bool binary_mentions(binary *file, const char *text);

#endif
