/* A potential on a GPU. All its work is on one stream of its own. */
#ifndef PROVIDERS_INFER_CUDA_POTENTIAL_H
#define PROVIDERS_INFER_CUDA_POTENTIAL_H

#include "providers/infer/common/backend.h"
#include "providers/infer/cuda/cublaslt_abi.h"
#include "providers/infer/cuda/launch.h"
#include "providers/runtime/cuda/call.h"

#define INFER_DRIVER_FUNCTIONS(X) X(cuStreamCreate) X(cuStreamDestroy)

typedef struct infer_functions {
    INFER_DRIVER_FUNCTIONS(DRIVER_FIELD)
    CUBLASLT_FUNCTIONS(LIBRARY_FIELD)
} infer_functions;

#define KERNEL_ID(name) ID_##name,
typedef enum infer_kernel { INFER_KERNELS(KERNEL_ID) INFER_KERNEL_COUNT } infer_kernel;
#undef KERNEL_ID

/* A product of one shape, with the algorithm that was chosen for it. */
typedef struct product_plan {
    int32_t rows, inputs, outputs; /* no rows if it is unused */
    void *layouts[3];
    lt_choice choice;
} product_plan;

enum { PRODUCT_PLANS = 128 };

typedef struct multiplier {
    void *handle, *operation, *preference;
    void *workspace;
    product_plan plans[PRODUCT_PLANS];
    int oldest_plan;
} multiplier;

typedef struct cuda_potential {
    provider_object base;
    const infer_ensemble *ensemble;
    infer_functions functions;
    CUmodule module;
    CUfunction kernels[INFER_KERNEL_COUNT];
    CUstream stream;
    multiplier products;

    /* The first holds a frame's scene and slots, which the passes that have the same rows share. */
    char *rows_block, *pass_block;

    const infer_network *network; /* of the current pass */
    const infer_model *model;     /* likewise, within `models` */
    infer_model models[];         /* whose arrays are on the device */
} cuda_potential;

static inline void queue_copy(cuda_potential *self, const void *to, const void *from, size_t bytes)
{
    cbr_transfer(&self->base, to, from, bytes, self->stream);
}

/* Takes the next part of a block, and copies `items` there unless the block is only counted. */
static inline const void *upload_part(cuda_potential *self, divider *parts, const void *items,
                                      size_t bytes)
{
    void *part = next_part(parts, bytes);
    queue_copy(self, part, items, bytes);
    return part;
}

/* products.c: out[rows][outputs] = in[rows][inputs] weights[inputs][outputs], all padded. */
enum { PRODUCT_WORKSPACE_BYTES = 32 << 20 };
void cbr_open_products(cuda_potential *self, uint32_t flags);
void cbr_close_products(cuda_potential *self);
void cbr_multiply(cuda_potential *self, const void *in, int32_t inputs, size_t weights,
                  int32_t outputs, int32_t rows, void *out);

/* frame.c: queues the whole of a pass, and the copies of its results. */
void cbr_queue_inference(cuda_potential *self, const infer_frame *frame, infer_pass pass,
                         const cubridge_assembler *assembler, infer_results *results);

#endif
