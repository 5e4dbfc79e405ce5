/* A Deep Potential model with the descriptor se_e2_a, as plain arrays: what
 * cubridge_potential_create() takes. <cubridge/model_file.h> reads one from DeePMD-kit's files.
 *
 * Ownership: the caller's. The provider copies what it needs.
 * Thread safety: a model is only read.
 * Errors: CUBRIDGE_INVALID_ARGUMENT names the first entry that is wrong. */
#ifndef CUBRIDGE_INFER_MODEL_H
#define CUBRIDGE_INFER_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUBRIDGE_DP_MAX_TYPES 256
#define CUBRIDGE_DP_MAX_SLOTS 65536 /* the sum of `sel` */
#define CUBRIDGE_DP_MAX_LAYERS 64   /* in a net */
#define CUBRIDGE_DP_MAX_WIDTH 65536 /* of a layer's inputs or outputs */
#define CUBRIDGE_DP_MAX_MODELS 1024 /* in an ensemble */

typedef enum cubridge_activation {
    CUBRIDGE_LINEAR = 0,
    CUBRIDGE_TANH = 1,
    CUBRIDGE_GELU = 2, /* in its tanh form */
    CUBRIDGE_RELU = 3,
    CUBRIDGE_RELU6 = 4,
    CUBRIDGE_SOFTPLUS = 5,
    CUBRIDGE_SIGMOID = 6,
    CUBRIDGE_SILU = 7
} cubridge_activation;

/* y = activation(x weights + biases) * scales. With `resnet`, x is added to y if they are equally
 * wide, and to both halves of a y that is twice as wide. This struct never grows. */
typedef struct cubridge_dp_layer {
    int32_t inputs, outputs;
    cubridge_activation activation;
    bool resnet;
    const double *weights; /* [inputs][outputs] */
    const double *biases;  /* [outputs], or NULL */
    const double *scales;  /* [outputs], or NULL; DeePMD-kit's idt */
} cubridge_dp_layer;

/* This struct never grows. */
typedef struct cubridge_dp_net {
    int32_t layer_count;
    const cubridge_dp_layer *layers;
} cubridge_dp_net;

/* A compressed model has this in place of an embedding net: for each output, a quintic in the
 * distance from the start of an interval. Row k starts at lower + k * fine_step and serves inputs
 * below `upper`. Row first_coarse + k starts at upper + k * coarse_step and serves those below
 * `end`. Outside, each output follows its tangent. This struct never grows. */
typedef struct cubridge_dp_table {
    double lower, upper, end, fine_step, coarse_step;
    int32_t first_coarse, rows, outputs;
    const double *terms; /* [rows][outputs][6], with the constant term first */
} cubridge_dp_table;

/* What a centre makes of the neighbours of one type. */
typedef enum cubridge_dp_pairing {
    CUBRIDGE_DP_PAIRED = 0,
    CUBRIDGE_DP_MUTED = 1, /* they fill slots, which are zero: the descriptor's exclude_types */
    CUBRIDGE_DP_UNSEEN = 2 /* their slots stay empty: pair_exclude_types */
} cubridge_dp_pairing;

typedef struct cubridge_dp_model {
    size_t size;
    int32_t type_count;
    int32_t axis_neuron;
    double rcut, rcut_smth, env_protection;
    const int32_t *sel; /* [type_count]; nnei is their sum */
    const double *davg; /* [type_count][nnei][4], by the centre's type */
    const double *dstd;
    const uint8_t *pairings; /* [centre's type][neighbour's] of cubridge_dp_pairing, or NULL */

    /* Each goes from 1 number to M. With type_one_side there is one for each neighbour type.
     * Otherwise a pair's is at [centre's type + type_count * neighbour's type]. */
    bool type_one_side;
    const cubridge_dp_net *embeddings;

    /* [type_count]. Each goes from M * axis_neuron numbers to 1, or has no layers and gives 0. */
    const cubridge_dp_net *fittings;
    const double *energy_biases; /* [type_count]; added in double precision */

    /* Needs version 2. Unless it is NULL, it is ordered as `embeddings` and replaces them. */
    const cubridge_dp_table *tables;

    /* [type_count], or NULL. They serve only to check that the models of an ensemble agree. */
    const char *const *type_names;
} cubridge_dp_model;

#ifdef __cplusplus
}
#endif
#endif
