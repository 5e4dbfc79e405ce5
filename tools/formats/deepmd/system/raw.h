/* DeePMD-kit's .raw files: words between white space, with comments from a # to the line's end.
 * These functions print their own errors. */
#ifndef CUMD_INFER_RAW_H
#define CUMD_INFER_RAW_H

#include "loader/base/arena.h"

typedef struct numbers {
    double *values;
    size_t count;
} numbers;

bool raw_words(cbr_arena *arena, const char *path, cbr_list *words);

/* All are finite. Unless `width` is 0, a line that has any must have that many. */
bool raw_numbers(cbr_arena *arena, const char *path, size_t width, numbers *read);

#endif
