/* What a file's constant strings show: above all, the CUDA runtime that nvcc has linked into it. */
#ifndef PROBES_BINARY_STATIC_RUNTIME_H
#define PROBES_BINARY_STATIC_RUNTIME_H

#include "probes/binary/binary.h"

/* The release of the runtime that a file holds, as 1000 * major + 10 * minor, or 0 if it holds
 * none. The minor is 0 unless the file has PTX to show it. */
int binary_static_runtime(binary *file);

/* Whether `text`, which must outlast the file, stands anywhere among its constant strings. */
bool binary_mentions(binary *file, const char *text);

#endif
