/* What benchmarks and progress reports measure with. */
#ifndef TOOLS_TIMING_H
#define TOOLS_TIMING_H

#include <stddef.h>

/* Reads a clock that never goes back. */
double seconds_now(void);

/* Sorts the values, of which there is at least one. Of two in the middle, takes the larger. */
double median_of(double *values, size_t count);

#endif
