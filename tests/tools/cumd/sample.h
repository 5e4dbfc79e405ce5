/* A small case whose values are small integers, so that its results are exact in any precision and
 * order of summation. Its files are written here, independently of cumd's own writer. */
#ifndef TESTS_CUMD_SAMPLE_H
#define TESTS_CUMD_SAMPLE_H

#include "tests/tools/cumd/harness.h"

/* The list names two ghosts, and has empty slots in mid-row, duplicates and self pairs. */
enum { FRAMES = 2, NLOC = 3, NNEI = 7, LISTED_ATOMS = 5 };

typedef struct array {
    int rank;
    size_t shape[5];
    double *values;
} array;

typedef struct sample {
    array net_deriv, in_deriv, rij, nlist;
} sample;

/* How a file is encoded. Zero is what numpy.save does by default. */
typedef struct encoding {
    int version;
    bool fortran_order;
} encoding;

size_t count_of(array values);
array zeros(int rank, const size_t *shape);

/* The same values, in another shape of the same size. */
#define RESHAPED(from, ...) \
    ((array){sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), {__VA_ARGS__}, (from).values})

sample make_sample(size_t frames, size_t width);

/* `type` is NumPy's name for it, such as ">f8". */
void save_array(const char *path, array values, const char *type, encoding how);
void save_with_header(const char *path, const char *header, int version, const void *data,
                      size_t size);

/* Into the folder "case". */
void save_sample_as(sample inputs, const char *real, const char *index, encoding how);
void save_sample(sample inputs);

/* Compares the files in the folder "out" with the definitions in <cubridge/assemble.h>. */
void assert_results(sample inputs, size_t nall, size_t real_size, bool skip_empty);

#endif
