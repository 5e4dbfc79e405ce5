/* A potential on a GPU.
 *
 * A track has all that one frame needs while it is under way, so small frames of a batch run side
 * by side, each just as it would alone. Within a frame, chunks of centres go to a track's branches.
 */
#ifndef PROVIDERS_INFER_CUDA_POTENTIAL_H
#define PROVIDERS_INFER_CUDA_POTENTIAL_H

#include "providers/infer/common/backend.h"
#include "providers/infer/cuda/cublaslt_abi.h"
#include "providers/infer/cuda/launch.h"
#include "providers/runtime/cuda/graph.h"

#define INFER_DRIVER_FUNCTIONS(X) \
    X(cuEventCreate)              \
    X(cuEventDestroy)             \
    X(cuEventRecord)              \
    X(cuEventSynchronize)         \
    X(cuFuncGetAttribute)         \
    X(cuFuncSetAttribute)         \
    X(cuMemAllocHost)             \
    X(cuMemFreeHost)              \
    X(cuPointerGetAttributes)     \
    X(cuStreamCreate)             \
    X(cuStreamDestroy)            \
    X(cuStreamIsCapturing)        \
    X(cuStreamWaitEvent)

typedef struct infer_functions {
    INFER_DRIVER_FUNCTIONS(DRIVER_FIELD)
    CUBLASLT_FUNCTIONS(LIBRARY_FIELD)
} infer_functions;

#define INFER_DRIVER(self, ...) CALL_LOADED(self, cbr_driver_status, __VA_ARGS__)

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
    product_plan plans[PRODUCT_PLANS];
    int oldest_plan;
} multiplier;

/* The host's memory, which kernels can reach. */
typedef struct pinned_block {
    char *start;
    size_t bytes;
} pinned_block;

/* All that the launches and the memory depend on. */
typedef struct frame_shape {
    int32_t nloc, nall;
    int32_t type_starts[CUBRIDGE_DP_MAX_TYPES + 1]; /* within `by_type` */
} frame_shape;

/* Work of about CENTRES_AT_ONCE fills a GPU, so smaller frames and chunks run side by side. */
enum { MOST_TRACKS = 8, MOST_BRANCHES = 4, MOST_MODELS_AT_ONCE = 4, CENTRES_AT_ONCE = 16384 };

typedef struct track_branch {
    CUstream stream;
    CUevent event;
    char *workspace, *chunk;
} track_branch;

/* A frame's passes for one goal. */
typedef struct frame_replay {
    int uses;
    CUgraphExec graph;
} frame_replay;

typedef struct frame_track {
    track_branch branches[MOST_BRANCHES];
    int branch_count;
    slot_assembler assembler;

    /* These are laid out for the shape if `is_ready`. The search's candidates share their
     * memory with the branches' chunks. */
    char *block;
    size_t bytes;
    bool is_ready;
    infer_launch launch;
    void *gradients[MOST_MODELS_AT_ONCE];
    frame_replay replays[2][DEPTH_COUNT]; /* for the first model, and for all */

    pinned_block staging;
    frame_ends staged;
} frame_track;

typedef struct device_model {
    infer_model model; /* whose arrays are on the device */
    weight_streams streams;
} device_model;

typedef struct cuda_potential {
    provider_object base;
    const infer_ensemble *ensemble;
    infer_functions functions;
    graph_maker graph_maker;
    bool makes_graphs;
    CUmodule module;
    CUfunction kernels[INFER_KERNEL_COUNT];
    multiplier products;

    /* The last call's types, its centres by type and their starts, on the host and the device. */
    frame_shape shape;
    int32_t *types, *device_types;

    frame_track tracks[MOST_TRACKS];
    cbr_word frames_queued;
    pinned_block list;

    /* Each track has a log for each cubridge_memory, so that a call on host arrays neither takes
     * nor leaves a fault that belongs to a wait. */
    pinned_block logs;

    /* This follows the last call on device arrays, which may be unfinished. */
    CUevent last_call;
    bool is_pending;

    device_model models[];
} cuda_potential;

/* Where one stream's work on a frame has got to. */
typedef struct frame_work {
    cuda_potential *owner;
    CUstream stream;
    infer_launch launch;
} frame_work;

static inline outcome_log *logs_for(const cuda_potential *self, cubridge_memory memory)
{
    return (outcome_log *)self->logs.start + (size_t)memory * MOST_TRACKS;
}

/* This does not count atoms that are left out. */
static inline int32_t centre_count(const cuda_potential *self)
{
    return self->shape.type_starts[self->models->model.type_count];
}

/* The bits depend on this, so it must not follow from the size of a batch. */
static inline bool has_block_teams(const frame_shape *shape)
{
    enum { MOST_CENTRES_FOR_BLOCKS = 1024 };
    return shape->nloc <= MOST_CENTRES_FOR_BLOCKS;
}

static inline void queue_with_shared_memory(frame_work *self, infer_kernel kernel, size_t blocks,
                                            unsigned threads, unsigned shared_bytes)
{
    void *arguments[] = {&self->launch};
    DRIVER(self->owner, cuLaunchKernel, self->owner->kernels[kernel], (unsigned)blocks, 1, 1,
           threads, 1, 1, shared_bytes, self->stream, arguments, NULL);
}

static inline void queue_kernel(frame_work *self, infer_kernel kernel, size_t blocks,
                                unsigned threads)
{
    queue_with_shared_memory(self, kernel, blocks, threads, 0);
}

/* Launches a team for each row. */
static inline void queue_teams(frame_work *self, infer_kernel for_warps, infer_kernel for_blocks)
{
    size_t rows = (size_t)self->launch.rows;
    if (has_block_teams(&self->owner->shape))
        queue_kernel(self, for_blocks, rows, BLOCK_TEAM_THREADS);
    else
        queue_kernel(self, for_warps, divide_up(rows * WARP_SIZE, INFER_THREADS), INFER_THREADS);
}

/* Makes one stream wait for what has been queued on another. */
static inline void follow(cuda_potential *self, CUstream later, CUstream earlier, CUevent event)
{
    INFER_DRIVER(self, cuEventRecord, event, earlier);
    INFER_DRIVER(self, cuStreamWaitEvent, later, event, 0);
}

/* products.c: out[rows][outputs] = in[rows][inputs] weights[inputs][outputs], all padded. */
enum { PRODUCT_WORKSPACE_BYTES = 8 << 20 };
void cbr_open_products(cuda_potential *self, uint32_t flags);
void cbr_close_products(cuda_potential *self);
void cbr_multiply(const frame_work *work, void *workspace, const void *in, int32_t inputs,
                  size_t weights, int32_t outputs, void *out);

/* fused.c runs a chunk's fitting nets as one kernel, where the GPU, the model and the frame allow.
 */
void cbr_prepare_fusing(cuda_potential *self, uint32_t flags);
bool cbr_is_fused(const cuda_potential *self, int32_t model);
int32_t cbr_most_fused_rows(const cuda_potential *self);
size_t cbr_fused_slope_bytes(const cuda_potential *self, const infer_launch *launch);
void cbr_queue_fused(frame_work *work);

/* chunks.c. How many rows a model's chunks have at most, and the memory that one needs. A launch
 * that has no rows yet moves on to the first chunk, and after the last there is no next. */
int32_t cbr_chunk_rows(const cuda_potential *self, int32_t model);
size_t cbr_chunk_bytes(const cuda_potential *self, int32_t model);
bool cbr_next_chunk(const cuda_potential *self, int32_t most_rows, infer_launch *launch);
void cbr_queue_chunk(frame_work *work, const track_branch *branch);

/* memory.c divides a track's block, and returns the bytes. With no block, it only counts them. */
size_t cbr_lay_out_track(const cuda_potential *self, frame_track *track, char *block);

/* tracks.c. Preparing a call waits for earlier ones, and may allocate. */
int32_t cbr_tracks_for(const cuda_potential *self, const cubridge_infer_args *args);
bool cbr_is_prepared(const cuda_potential *self, const cubridge_infer_args *args);
void cbr_prepare_tracks(cuda_potential *self, const cubridge_infer_args *args);
void cbr_finish_pending(cuda_potential *self);
void cbr_drain_tracks(cuda_potential *self);
void cbr_reserve_pinned(cuda_potential *self, pinned_block *block, size_t bytes);
void cbr_open_branch(cuda_potential *self, track_branch *branch);
void cbr_close_tracks(cuda_potential *self);

/* frame.c. If `stream` is being captured, no graph of the potential's own may be used. */
void cbr_queue_frame(cuda_potential *self, frame_track *track, CUstream stream, frame_ends ends,
                     infer_goal goal, bool may_replay);

/* host_call.c and device_call.c have the backend's functions for each kind of memory. */
cubridge_status cbr_infer_staged(void *state, const cubridge_infer_args *args, int32_t *done,
                                 infer_outcome *outcome, error_sink errors);
cubridge_status cbr_check_infer_places(void *state, const cubridge_infer_args *args,
                                       error_sink errors);
cubridge_status cbr_queue_inference(void *state, const cubridge_infer_args *args,
                                    error_sink errors);
cubridge_status cbr_wait_for_inference(void *state, void *stream, infer_outcome *outcome,
                                       error_sink errors);

#endif
