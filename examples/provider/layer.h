/* One layer of a neural network. The program and its modules share this header. */
#pragma once
#include <cubridge/function.h>

/* y = max(0, weights x), for each of a batch of vectors. Matrices are stored by column. */
CUBRIDGE_FUNCTION(layer, {
    int inputs, outputs, batch;
    const float *weights, *x;
    float *y;
});

/* Writes the name of what multiplies the matrices. */
CUBRIDGE_FUNCTION(layer_blas, {
    char *name;
    size_t size;
});
