/* A simulation on a GPU. One stream orders all its work; three others are branches within a step.
 */
#ifndef PROVIDERS_MD_CUDA_SIMULATION_H
#define PROVIDERS_MD_CUDA_SIMULATION_H

#include "providers/md/common/backend.h"
#include "providers/md/cuda/functions.h"
#include "providers/md/cuda/launch.h"
#include "providers/runtime/cuda/graph.h"

#define KERNEL_ID(name, ...) ID_##name,
typedef enum kernel_id { MD_KERNELS(KERNEL_ID) KERNEL_COUNT } kernel_id;
#undef KERNEL_ID

/* A branch's event marks where the others may fork from it, or join it. */
typedef enum branch_id {
    MAIN_BRANCH,
    MESH_BRANCH,
    TERMS_BRANCH,
    CUSTOM_BRANCH,
    BRANCH_COUNT
} branch_id;

enum { FORWARD_PLAN, BACKWARD_PLAN, PLAN_COUNT };

/* The rest is what a barostat's interval leaves after its long graphs. */
enum { LONG_GRAPH, REST_GRAPH, SHORT_GRAPH, TRIAL_GRAPH, GRAPH_COUNT };

typedef struct step_graph {
    CUgraphExec executable;
    int64_t generation;
    int steps; /* 0 for a trial */
} step_graph;

/* With md_launch, this decides which kernels a step has, and their sizes. */
typedef struct step_shape {
    int32_t has_pairs, form, group_batches, batches, moving_batches;
    int32_t custom_batches, pair_forces, centroids, evaluator_threads;
    int32_t site_levels, level_starts[MD_MAX_SITE_LEVELS + 1];
} step_shape;

typedef struct cuda_simulation {
    provider_object base;
    const md_model *model;
    md_functions functions;
    graph_maker graph_maker;
    CUmodule module;
    CUfunction kernels[KERNEL_COUNT];
    CUstream streams[BRANCH_COUNT];
    CUevent events[BRANCH_COUNT];
    int plans[PLAN_COUNT];
    int plan_count;

    md_launch launch;
    step_shape shape;
    bool has_model;     /* all of it is on the device; an error can leave that undone */
    int64_t generation; /* of `launch` and `shape`: a graph of another is stale */
    step_graph graphs[GRAPH_COUNT];
    md_column_table table;  /* the space has a copy */
    bool gpu_chooses_cells; /* since they depend on the anchors; a change is a new generation */
    bool has_collisions;    /* likewise */
    bool has_company;       /* likewise */

    int32_t tile_sort_age;   /* the steps since the atoms were sorted into tiles */
    vec3 *staged_forces;     /* on their way to the host */
    double *staged_energies; /* likewise */
    double *energies;        /* on the host, by segment */

    /* The device's arrays that md_launch reaches only through others. */
    md_trial trial;
    uint32_t *refs;
    uint8_t *run_ends;
    double *term_parameters, *uniforms, *spare_registers;
    char *rounds;
    double **list_parameters; /* on the host: for each term list, and then each custom list */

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
void *cbr_md_fill_array(cuda_simulation *self, const void *array, const void *items, size_t count,
                        size_t size);
void cbr_md_zero_array(cuda_simulation *self, void *address);
void cbr_md_make_plans(cuda_simulation *self);
void cbr_md_copy(cuda_simulation *self, void *to, const void *from, size_t bytes);
void cbr_md_wait(cuda_simulation *self);

static inline void copy_vectors(cuda_simulation *self, vec3 *to, const vec3 *from)
{
    cbr_md_copy(self, to, from, (size_t)self->model->atom_count * sizeof *to);
}

/* arrays.c: those that the kernels work in. */
void cbr_md_make_arrays(cuda_simulation *self);
void cbr_md_make_rows(cuda_simulation *self, int32_t capacity);
void cbr_md_make_rounds(cuda_simulation *self);
void cbr_md_set_company(cuda_simulation *self, bool has_company);
void cbr_md_make_columns(cuda_simulation *self, int32_t columns, int32_t row_capacity);

/* upload.c: the model's arrays. A later model takes the same ones where its sizes are the same, and
 * the graphs then stay good. */
void cbr_md_upload_model(cuda_simulation *self);
void cbr_md_choose_charge_scale(cuda_simulation *self);

/* step.c: these queue work, and wait for none. `launch` is the simulation's, with options set. */
void cbr_md_queue(cuda_simulation *self, kernel_id kernel, branch_id branch, size_t threads,
                  const md_launch *launch);
void cbr_md_queue_search(cuda_simulation *self);
void cbr_md_queue_forces(cuda_simulation *self, md_launch launch, bool in_step);
void cbr_md_queue_sites(cuda_simulation *self, md_launch launch);
void cbr_md_queue_step(cuda_simulation *self);

/* PME's sort is no part of a step, since no result depends on it. The second sorts only if it is
 * time, and is called before each launch of `steps`. */
void cbr_md_sort_into_tiles(cuda_simulation *self);
void cbr_md_sort_if_due(cuda_simulation *self, int steps);

/* trial.c */
void cbr_md_queue_trial(cuda_simulation *self);

/* graphs.c. `interval` is the barostat's, or 0. */
void cbr_md_replay_steps(cuda_simulation *self, int64_t steps, int32_t interval);
void cbr_md_replay_trial(cuda_simulation *self);

/* progress.c. The first waits for the queued work. If the list did not fit, it makes room for the
 * work that did not get done, and returns true. */
bool cbr_md_must_resume(cuda_simulation *self);
md_fault cbr_md_last_fault(const cuda_simulation *self);
void cbr_md_clear_alarms(cuda_simulation *self);
void cbr_md_let_gpu_choose_cells(cuda_simulation *self, bool chooses);
void cbr_md_search_now(cuda_simulation *self);

/* advance.c */
void cbr_md_advance(cuda_simulation *self, const md_run *run, md_fault *fault);

#endif
