/* What the host and the inference kernels share. Every kernel takes one infer_launch by value.
 *
 * Centres are taken in chunks of one type. A row of an array "by row" is a centre of the chunk. The
 * void pointers are to numbers of the working precision. */
#ifndef PROVIDERS_INFER_CUDA_LAUNCH_H
#define PROVIDERS_INFER_CUDA_LAUNCH_H

#include "providers/infer/common/search.h"

enum { INFER_WARPS = 4, INFER_THREADS = WARP_SIZE * INFER_WARPS };

/* The first three take a warp for each centre, and the others a thread for each number. */
#define INFER_KERNELS(X)   \
    X(infer_fill_rows)     \
    X(infer_describe)      \
    X(infer_backpropagate) \
    X(infer_activate)      \
    X(infer_reverse)

typedef struct infer_launch {
    infer_model model;
    infer_scene scene;
    infer_findings *findings;
    void *energies; /* by centre */
    infer_slots slots;

    /* The chunk, and its arrays by row. */
    int32_t type, first_centre, rows;
    int32_t candidates;
    neighbour_key *keys; /* [candidates] */
    void *found_rijs;    /* [candidates][3] */
    void *moments;       /* [2][padded(width)] of real4: themselves, and their gradients */
    void *exact;         /* [2][widest_layer] of dual */
    void *descriptors;   /* and later their gradients */

    /* The current layer has its arrays by row. Gradients replace the activations. */
    infer_layer layer;
    void *inputs, *slopes, *outputs;

    /* infer_reverse() needs the layer that takes `outputs`. After the last, that is all zero. */
    infer_layer next;
    const void *next_gradients;
} infer_launch;

#endif
