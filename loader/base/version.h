/* Dotted version numbers, of which only the leading parts may be known. */
#ifndef LOADER_BASE_VERSION_H
#define LOADER_BASE_VERSION_H

#include "loader/base/arena.h"

typedef struct cbr_version {
    int count; /* 0 if nothing is known */
    int part[3];
} cbr_version;

/* Reads the numbers at the start of `text`, keeping the first three. If `end` is not NULL, it is
 * set to what follows the last number. */
cbr_version cbr_version_parse(const char *text, const char **end);

/* Compares the parts that both have, so 12 equals 12.4 and an unknown version equals any. */
int cbr_version_compare(cbr_version a, cbr_version b);

const char *cbr_version_text(cbr_arena *arena, cbr_version version);

/* CUDA's own encoding is 1000 * major + 10 * minor. */
cbr_version cbr_version_from_cuda(int encoded);
int cbr_version_to_cuda(cbr_version version);
const char *cbr_cuda_text(cbr_arena *arena, int encoded);

#endif
