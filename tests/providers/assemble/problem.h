/* Seeded inputs for force assembly, and what is expected of the outputs. */
#ifndef TESTS_PROBLEM_H
#define TESTS_PROBLEM_H

#include "tests/support/check.h"

#include <cubridge/assemble.h>

typedef enum wanted_outputs {
    WANT_ALL,
    WANT_TOTAL_VIRIAL,
    WANT_ATOM_VIRIAL,
    WANT_FORCE_ALONE
} wanted_outputs;

/* A field left at zero gives one frame of variant "a" with no ghosts, and all outputs. */
typedef struct recipe {
    int32_t nframes, nloc, ghosts, nnei;
    cubridge_variant variant;
    wanted_outputs wanted;
    bool dirty_padding; /* in_deriv and rij are not zero in empty slots */
    size_t skew;        /* elements by which every array misses a 256-byte boundary */
} recipe;

typedef enum array_name {
    NET_DERIV,
    IN_DERIV,
    RIJ,
    NLIST,
    FORCE,
    VIRIAL,
    ATOM_VIRIAL,
    ARRAYS
} array_name;

typedef struct problem {
    cubridge_precision precision;
    cubridge_assemble_args args;
    size_t skew;
    char *arrays[ARRAYS]; /* NULL for an output that is not wanted */
    size_t counts[ARRAYS];
} problem;

/* A third of the slots are empty, anywhere in a row. The rest name any atom, so the list is
 * one-way, and has duplicates and self pairs. Values have either sign and span six octaves. */
problem problem_make(cubridge_precision precision, recipe how);
problem problem_copy(const problem *original);
void problem_free(problem *subject);

/* Points `args` at other arrays, such as copies on a GPU. */
void use_arrays(cubridge_assemble_args *args, char *const arrays[ARRAYS]);

size_t element_bytes(const problem *subject, array_name array);
size_t array_bytes(const problem *subject, array_name array);
size_t slot_at(const problem *subject, int frame, int atom, int slot);

double get(const problem *subject, array_name array, size_t index);
void set(problem *subject, array_name array, size_t index, double value);
void scale_frame(problem *subject, array_name array, int frame, double factor);

/* Gives a slot the force p along x, and the distance r along y. */
void set_slot(problem *subject, size_t slot, int32_t neighbour, double p, double r);

/* Fills the outputs with a value that no result has. */
void poison_outputs(problem *subject);

/* The definition, in long double. The caller frees the result. */
long double *reference(const problem *subject, int frame, array_name output);

/* Each output is within a few rounding errors of reference(), in the 2-norm. */
void assert_frame_accurate(const problem *subject, int frame);
void assert_accurate(const problem *subject);

void assert_frame_is_nan(const problem *subject, int frame);

/* Compares the outputs that both have. */
void assert_same_bits(const problem *one, const problem *other);

/* A test's precision is its state. */
#define PRECISION ((cubridge_precision)(*(const int *)*state))
extern int in_f32, in_f64;
#define IN_BOTH_PRECISIONS(test)                  \
    {#test " (f32)", test, NULL, NULL, &in_f32},  \
    {                                             \
#test " (f64)", test, NULL, NULL, &in_f64 \
    }

#endif
