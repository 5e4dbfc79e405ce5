/* A potential on a GPU. All its work is on one stream of its own. */
#ifndef PROVIDERS_CUDA_INFER_POTENTIAL_H
#define PROVIDERS_CUDA_INFER_POTENTIAL_H

#include "providers/infer/common/backend.h"
#include "providers/infer/cuda/cublaslt_abi.h"
#include "providers/infer/cuda/launch.h"
#include "providers/runtime/cuda/session.h"

#define INFER_DRIVER_FUNCTIONS(X) X(cuStreamCreate) X(cuStreamDestroy)

typedef struct infer_functions {
#define DECLARE_FIELD(function) __typeof__(function) *(function);
    DRIVER_FUNCTIONS(DECLARE_FIELD)
    INFER_DRIVER_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
#define DECLARE_FIELD(function, ...) int (*(function))(__VA_ARGS__);
    CUBLASLT_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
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

typedef struct growing_block {
    char *address;
    size_t bytes;
} growing_block;

enum { MODEL_BLOCK, FRAME_BLOCK, BLOCK_COUNT };

typedef struct cuda_potential {
    const cuda_session *session;
    const infer_network *network;
    infer_functions functions;

    /* Of the call in hand. After its first error, nothing more is asked of the driver. */
    error_sink errors;
    cubridge_status status;

    CUmodule module;
    CUfunction kernels[INFER_KERNEL_COUNT];
    CUstream stream;
    multiplier products;
    growing_block blocks[BLOCK_COUNT];
    infer_launch launch;
} cuda_potential;

/* Divides a block into aligned parts. With no block, it only counts. */
typedef struct divider {
    char *block;
    size_t used;
} divider;

static inline void *next_part(divider *self, size_t bytes)
{
    void *part = self->block ? self->block + self->used : NULL;
    self->used += aligned_size(bytes);
    return part;
}

/* backend.c */
void cbr_infer_reserve(cuda_potential *self, int block, size_t bytes);
void cbr_infer_copy(cuda_potential *self, const void *to, const void *from, size_t bytes);

/* products.c: out[rows][outputs] = in[rows][inputs] weights[inputs][outputs], all padded. */
enum { PRODUCT_WORKSPACE_BYTES = 32 << 20 };
void cbr_open_products(cuda_potential *self, uint32_t flags);
void cbr_close_products(cuda_potential *self);
void cbr_multiply(cuda_potential *self, const void *in, int32_t inputs, size_t weights,
                  int32_t outputs, int32_t rows, void *out);

/* frame.c: queues the whole of a frame, and the copies of its results. */
void cbr_queue_inference(cuda_potential *self, const infer_frame *frame, int32_t candidates,
                         const cubridge_assembler *assembler, infer_results *results);

#endif
