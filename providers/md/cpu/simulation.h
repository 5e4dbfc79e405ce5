/* A simulation on the CPU. Whatever the number of workers, each floating-point sum has one order;
 * what they add up between them is integers. */
#ifndef PROVIDERS_MD_CPU_SIMULATION_H
#define PROVIDERS_MD_CPU_SIMULATION_H

#include "providers/md/common/backend.h"
#include "providers/md/common/spline.h"
#include "providers/md/cpu/fft.h"
#include "providers/md/cpu/sums.h"
#include "providers/md/cpu/tiles.h"
#include "providers/runtime/cpu/pool.h"
#include "providers/runtime/cpu/session.h"

#include <string.h>

typedef struct pair_list {
    md_cells cells;
    md_fixed3 shifts[IMAGE_CODES];
    int32_t cluster_count;
    int32_t row_capacity;
    md_column_table table;
    cbr_word *occupied; /* the table's keys */
    int32_t occupied_count;
    int32_t *cell_starts;
    md_placement *placements;

    /* These are indexed by slot. Anchors are from their column's corner_of(), and NaN for padding.
     */
    int32_t *atoms;
    float *anchors[3];
    uint8_t *moves; /* since the search, rounded up */

    /* These are indexed by cluster. A length beyond the capacity is what the row would need. */
    md_column *columns;
    int32_t *lengths;
    cluster_atoms *clusters;
    uint8_t *largest_moves;
    pair_tile *tiles;
} pair_list;

static inline pair_tile *row_of(const pair_list *list, int32_t cluster)
{
    return list->tiles + (size_t)cluster * (size_t)list->row_capacity;
}

typedef struct pair_energies {
    double lennard_jones, coulomb, custom;
} pair_energies;

/* An atom's first point along each axis, and its offset from the middle of its cell. */
typedef struct grid_place {
    md_grid_place along[3];
} grid_place;

/* The grid's lines along z run on past their ends, where they repeat their first LINE_OVERHANG
 * points. So a vector of eight points can begin at any multiple of LINE_STEP within a line. */
enum { LINE_STEP = 4, LINE_OVERHANG = PME_ORDER - 1 };

static inline size_t line_pitch(const int32_t grid[3])
{
    return (divide_up((size_t)grid[2], LINE_STEP) + 1) * LINE_STEP;
}

static inline size_t plane_pitch(const int32_t grid[3])
{
    return (size_t)grid[1] * line_pitch(grid);
}

typedef struct pme_mesh {
    grid_place *places;
    float *grid;        /* [x][y][z]: the charges, and then their potential */
    float *spectrum[2]; /* the real and imaginary parts, with half of x */
    fft_plan plans[3];
    fft_lines *tiles; /* for each worker, twice the longest axis */
    double *energies; /* for each tile of lines along z */
} pme_mesh;

typedef struct cpu_simulation cpu_simulation;

typedef struct move_job {
    cpu_simulation *owner;
    const md_motion *motion;
    vec3 drift;
} move_job;

/* What is compiled for each instruction set. */
typedef struct md_kernels {
    void (*list_row)(cpu_simulation *self, int32_t cluster);
    void (*add_row)(cpu_simulation *self, int32_t cluster, sum_cache *sums);
    void (*move_groups)(const move_job *job, work_share groups);
    void (*place_on_grid)(cpu_simulation *self, work_share atoms);
    void (*spread)(cpu_simulation *self, work_share planes);
    void (*gather)(cpu_simulation *self, work_share atoms);
    fft_lines *(*transform)(const fft_plan *plan, fft_lines *data, fft_lines *spare);
} md_kernels;

struct cpu_simulation {
    provider_object base;
    const md_model *model;
    md_kernels kernels;
    thread_pool *pool;
    int workers, allowance; /* the second is md_run's */
    int64_t searches, list_growths;

    int64_t step;
    md_box box;
    vec3 *positions, *velocities, *anchors, *saved_positions;
    bool must_search;
    bool is_prepared; /* for this model: an error may have come between */
    uint32_t fault;   /* a fault_word() */
    pair_list list;
    pme_mesh mesh;

    /* The rest belongs to the current evaluation. */
    bool in_step, with_energy, saturate;
    uint32_t skipped_groups;
    md_pair_law law;
    vec3 *centroids;
    vec3 *forces;
    sum_line *pair_sums;         /* by slot */
    sum_line *term_sums;         /* by atom, and then by centroid */
    md_register *registers;      /* for each worker */
    sum_cache *caches;           /* for each worker */
    pair_energies *row_energies; /* by cluster */
    double *batch_energies;      /* by batch of terms */
    double *trial_energies;
};

/* search.c. A search moves the anchors to the positions. */
void cbr_md_prepare_list(cpu_simulation *self);
void cbr_md_search(cpu_simulation *self);
void cbr_md_refresh_slot(cpu_simulation *self, int32_t atom);

/* mesh.c. Sets `forces`, and returns the energy. */
void cbr_md_prepare_mesh(cpu_simulation *self);
double cbr_md_mesh_forces(cpu_simulation *self);

/* convolution.c. Replaces the grid's charges with their potential, and returns their energy. */
void cbr_md_prepare_convolution(cpu_simulation *self);
double cbr_md_convolve(cpu_simulation *self);

/* custom_terms.c and custom_pairs.c. Those that add forces return the energy. */
void cbr_md_place_centroids(cpu_simulation *self);
void cbr_md_spread_centroid_forces(cpu_simulation *self);
double cbr_md_add_custom_terms(cpu_simulation *self, const md_custom_list *list, size_t first,
                               size_t end, int worker);
double cbr_md_add_custom_pairs(cpu_simulation *self, const md_pair_force *force);

/* forces.c. Sets `forces` and `fault`, and `sums` unless it is NULL. */
void cbr_md_prepare_forces(cpu_simulation *self);
void cbr_md_forces(cpu_simulation *self, md_sums *sums);

/* motion.c */
void cbr_md_place_sites(cpu_simulation *self);
void cbr_md_move(cpu_simulation *self, const md_motion *motion);

/* barostat.c */
void cbr_md_try_volume(cpu_simulation *self, md_barostat *barostat);

/* Returns NULL after an error. A spare cache line means that no array is empty, and so NULL. */
static inline void *zeroed_array(cpu_simulation *self, size_t count, size_t size)
{
    size_t bytes = count * size + 64;
    void *block = cbr_allocate(&self->base, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

/* Returns a zeroed array in place of the old one, or the old one after an error. */
static inline void *replaced(cpu_simulation *self, void *old, size_t count, size_t size)
{
    void *block = zeroed_array(self, count, size);
    if (block)
        cbr_release(&self->base, old);
    return block ? block : old;
}

#define REPLACE(array, count) ((array) = replaced(self, array, (size_t)(count), sizeof *(array)))

static inline md_register *registers_of(const cpu_simulation *self, int worker)
{
    return self->registers + (size_t)worker * ((size_t)self->model->register_count + 1);
}

static inline void run_job(const cpu_simulation *self, pool_task *task, void *context)
{
    int workers = self->allowance ? smaller(self->workers, self->allowance) : self->workers;
    cbr_pool_run(self->pool, workers, task, context);
}

static inline void run_workers(cpu_simulation *self, pool_task *task)
{
    run_job(self, task, self);
}

static inline void note_fault(cpu_simulation *self, md_fault_kind kind, int32_t atom)
{
    uint32_t word = fault_word(kind, atom);
    uint32_t known = __atomic_load_n(&self->fault, __ATOMIC_RELAXED);
    while (known < word && !__atomic_compare_exchange_n(&self->fault, &known, word, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

/* A force that may be summed: the one given, unless it is out of range. */
CBR_INLINE rvec checked_force(cpu_simulation *self, rvec force, const int32_t *atom)
{
    if (__builtin_expect(force_is_in_range(force), true))
        return force;
    if (!self->saturate)
        note_fault(self, MD_BAD_FORCE, *atom);
    return saturated_force(force);
}

static inline double checked_energy(cpu_simulation *self, double energy, int32_t atom)
{
    if (self->with_energy && !self->saturate && !isfinite(energy))
        note_fault(self, MD_BAD_ENERGY, atom);
    return energy;
}

#define DECLARE_MD_KERNELS(id, isa, ...)                                               \
    void cbr_list_row_32_##isa(cpu_simulation *self, int32_t cluster);                 \
    void cbr_add_row_32_##isa(cpu_simulation *self, int32_t cluster, sum_cache *sums); \
    void cbr_move_groups_32_##isa(const move_job *job, work_share groups);             \
    void cbr_place_on_grid_32_##isa(cpu_simulation *self, work_share atoms);           \
    void cbr_spread_32_##isa(cpu_simulation *self, work_share planes);                 \
    void cbr_gather_32_##isa(cpu_simulation *self, work_share atoms);                  \
    fft_lines *cbr_transform_32_##isa(const fft_plan *plan, fft_lines *data, fft_lines *spare);
EACH_ISA(DECLARE_MD_KERNELS, )

#endif
