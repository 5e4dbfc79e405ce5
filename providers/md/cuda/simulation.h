/* A simulation on a GPU. One stream orders all its work; two others are branches within a step. */
#ifndef PROVIDERS_MD_CUDA_SIMULATION_H
#define PROVIDERS_MD_CUDA_SIMULATION_H

#include "providers/md/common/backend.h"
#include "providers/md/cuda/functions.h"
#include "providers/md/cuda/launch.h"
#include "providers/runtime/cuda/call.h"

#define KERNEL_ID(name, threads) ID_##name,
typedef enum kernel_id { MD_KERNELS(KERNEL_ID) KERNEL_COUNT } kernel_id;
#undef KERNEL_ID

/* A branch's event marks where the others may fork from it, or join it. */
typedef enum branch_id { MAIN_BRANCH, MESH_BRANCH, TERMS_BRANCH, BRANCH_COUNT } branch_id;

enum { FORWARD_PLAN, BACKWARD_PLAN, PLAN_COUNT };
enum { GRAPH_SIZES = 2 };

typedef struct step_graph {
    CUgraphExec executable;
    int64_t generation;
} step_graph;

typedef struct cuda_simulation {
    provider_object base;
    const md_model *model;
    md_functions functions;
    CUmodule module;
    CUfunction kernels[KERNEL_COUNT];
    CUstream streams[BRANCH_COUNT];
    CUevent events[BRANCH_COUNT];
    int plans[PLAN_COUNT];
    int plan_count;

    md_launch launch;
    int64_t generation; /* of `launch`: a graph of another is stale */
    step_graph graphs[GRAPH_SIZES];
    md_column_table table;  /* the space has a copy */
    bool gpu_chooses_cells; /* since they depend on the anchors; a change is a new generation */

    int32_t group_batch_count;
    int32_t batch_count, moving_batch_count;
    int32_t tile_sort_age; /* the steps since the atoms were sorted into tiles */
    vec3 *staged_forces;   /* on their way to the host */
    vec3 *saved_positions;
    double *energies; /* on the host, by segment */

    md_progress progress; /* as last read */
    int64_t list_growths, graph_builds;
} cuda_simulation;

static inline cubridge_status cufft_status(error_sink errors, const char *function, int result)
{
    return cbr_library_status(
        errors, function, result, "cuFFT", FFT_ALLOCATION_FAILED,
        "run cuprobe doctor, to see whether this cuFFT suits the driver and the GPU");
}

#define MD_DRIVER(self, ...) CALL_LOADED(self, cbr_driver_status, __VA_ARGS__)
#define CUFFT(self, ...) CALL_LOADED(self, cufft_status, __VA_ARGS__)

static inline size_t grid_points(const md_mesh_arrays *mesh)
{
    return (size_t)mesh->grid[0] * (size_t)mesh->grid[1] * (size_t)mesh->grid[2];
}

static inline size_t spectrum_entries(const md_mesh_arrays *mesh)
{
    return (size_t)mesh->grid[0] * (size_t)mesh->grid[1] * (size_t)(mesh->grid[2] / 2 + 1);
}

static inline size_t tile_count(const md_mesh_arrays *mesh)
{
    const int32_t *counts = mesh->tile_counts;
    return (size_t)counts[0] * (size_t)counts[1] * (size_t)counts[2];
}

/* resources.c: all that the driver makes, and the main stream's copies. */
void cbr_md_open_resources(cuda_simulation *self);
void cbr_md_close_resources(cuda_simulation *self);
void cbr_md_drain(cuda_simulation *self);
void *cbr_md_device_array(cuda_simulation *self, const void *items, size_t count, size_t size);
void cbr_md_zero_array(cuda_simulation *self, void *address);
void cbr_md_make_plans(cuda_simulation *self);
void cbr_md_copy(cuda_simulation *self, void *to, const void *from, size_t bytes);
void cbr_md_wait(cuda_simulation *self);

/* upload.c: the model's arrays, and those that the kernels work in. */
void cbr_md_upload_model(cuda_simulation *self);
void cbr_md_make_rows(cuda_simulation *self, int32_t capacity);
void cbr_md_make_columns(cuda_simulation *self, int32_t columns, int32_t row_capacity);

/* step.c: these queue work, and wait for none. `launch` is the simulation's, with options set. */
void cbr_md_queue(cuda_simulation *self, kernel_id kernel, branch_id branch, size_t threads,
                  const md_launch *launch);
void cbr_md_queue_search(cuda_simulation *self);
void cbr_md_queue_forces(cuda_simulation *self, md_launch launch, bool in_step);
void cbr_md_queue_sites(cuda_simulation *self);
void cbr_md_queue_step(cuda_simulation *self);

/* PME's sort is no part of a step, since no result depends on it. The second sorts only if it is
 * time, and is called before each launch of `steps`. */
void cbr_md_sort_into_tiles(cuda_simulation *self);
void cbr_md_sort_if_due(cuda_simulation *self, int steps);

/* graphs.c */
void cbr_md_replay_steps(cuda_simulation *self, int64_t steps);

#endif
