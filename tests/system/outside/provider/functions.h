/* What the tests' providers offer. */
#ifndef TESTS_OUTSIDE_FUNCTIONS_H
#define TESTS_OUTSIDE_FUNCTIONS_H

#include <cubridge/cubridge.h>

/* sum = a + b, and then a = 0. After that it returns `status`. */
CUBRIDGE_FUNCTION(add, {
    int count;
    double *a;
    const double *b;
    double *sum;
    cubridge_status status;
});

/* Counts the calls on one context. Closing that adds 100 to the number. */
CUBRIDGE_FUNCTION(count_call, { int *calls; });

CUBRIDGE_FUNCTION(wait_for, { const cubridge_assembler *assembler; });

/* The rest are only in the CUDA modules. */

CUBRIDGE_FUNCTION(look_around, {
    void **context;
    int *cublas_major; /* as a thread of the function's own sees it */
});

typedef enum fault {
    DRIVER_ERROR,
    ABSENT_FUNCTION,
    OTHER_RESULT,
    RUNTIME_ERROR,
    REFUSED_LAUNCH,
    EXCEPTION,
    SET_DEVICE,
    WILD_POINTER
} fault;

CUBRIDGE_FUNCTION(misbehave, { fault how; });

/* The capability of written.c. */
#define WRITTEN "outside.written"
typedef struct written_table {
    size_t size;
    int (*cublas_major)(void);
} written_table;

#endif
