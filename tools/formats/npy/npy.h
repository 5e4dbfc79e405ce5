/* NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order. */
#ifndef CUMD_NPY_H
#define CUMD_NPY_H

#include "loader/base/arena.h"

#include <stdio.h>

enum { NPY_MAX_RANK = 64 }; /* NumPy's own limit */

#define NPY_MAGIC "\x93NUMPY"
#define NPY_NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

typedef struct npy_type {
    char kind; /* 'f', 'i' or 'u' */
    size_t size;
} npy_type;

typedef struct npy_shape {
    int rank;
    size_t extent[NPY_MAX_RANK];
} npy_shape;

typedef struct npy_header {
    npy_type type;
    bool swapped, fortran_order;
    npy_shape shape;
} npy_header;

typedef struct npy_file {
    const char *path;
    FILE *stream;
    npy_header header;
    size_t count;
} npy_file;

/* The functions that return a string return what is wrong, or NULL. */

/* Parses the Python dictionary at the start of a file. */
const char *npy_parse_header(cbr_arena *arena, const char *text, npy_header *header);

/* Reads the header and checks the file's length against it. Close the file even if this fails. */
const char *npy_open(cbr_arena *arena, const char *path, npy_file *file);
void npy_close(npy_file *file);

/* Reads all the values, in C order, as float32, float64, int8 or int32. Floating-point values may
 * be rounded, but a value that the type cannot hold is an error. */
const char *npy_read(cbr_arena *arena, npy_file *file, npy_type type, void *values);

/* Writes a whole file in version 1. Returns false, with errno set, if the stream fails. */
bool npy_write(FILE *stream, npy_type type, const npy_shape *shape, const void *values);

/* Returns the number of elements, or SIZE_MAX if that overflows. */
size_t npy_count(const npy_shape *shape);

/* Tells whether `given` is `full` with neighbouring axes merged, or axes of length 1 added or
 * dropped. Those keep every element in its place, which a transpose of the same size does not. */
bool npy_is_regrouping(const npy_shape *given, const npy_shape *full);

/* Returns the shape as Python prints it: "(2, 3)". */
const char *npy_shape_text(cbr_arena *arena, const npy_shape *shape);

#endif
