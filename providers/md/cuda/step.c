/* The one description of a step. It is the same whether it is launched or captured.
 *
 *          +-- spread -- transform -- convolve -- transform -- gather --+
 *     -----+-- search, if it is due --+-- pairs ------------------------+-- move --
 *          |                          +-- bonded terms -----------------+
 *          +-- custom terms ----------+-- custom pairs -----------------+
 *
 * The mesh has the highest priority, since its stages are short and wait for each other. In the
 * fast mode on a small grid they are one kernel, which keeps one block on each multiprocessor. The
 * custom forces are next, since they are few threads that take long. The terms fill the pair loop's
 * tail. */
#include "providers/md/cuda/simulation.h"

/* Hardly an atom leaves its tile in this many steps. Even one makes the whole kernel late. The fast
 * mode's tiles have twice the margin. */
enum { STEPS_BETWEEN_TILE_SORTS = 24, STEPS_BETWEEN_FAST_SORTS = 72 };

#define FIRST_OF(first, ...) first
#define BLOCK_SIZE(kernel, ...) [ID_##kernel] = FIRST_OF(__VA_ARGS__, ),
static const unsigned block_sizes[KERNEL_COUNT] = {MD_KERNELS(BLOCK_SIZE)};

#define PAIR_KERNEL(kernel, threads, variant, form) [variant][form] = ID_##kernel,
static const kernel_id pair_kernels[PAIR_VARIANTS][LJ_FORMS] = {MD_PAIR_KERNELS(PAIR_KERNEL)};

void cbr_md_queue(cuda_simulation *self, kernel_id kernel, branch_id branch, size_t threads,
                  const md_launch *launch)
{
    unsigned size = block_sizes[kernel];
    void *arguments[] = {(void *)launch};
    DRIVER(self, cuLaunchKernel, self->kernels[kernel],
           (unsigned)divide_up(threads ? threads : 1, size), 1, 1, size, 1, 1, 0,
           self->streams[branch], arguments, NULL);
}

/* Queues a kernel that takes `threads_each` threads for each of `count` items. */
static void queue_items(cuda_simulation *self, kernel_id kernel, branch_id branch, size_t count,
                        size_t threads_each, md_launch launch)
{
    launch.count = (int32_t)count;
    cbr_md_queue(self, kernel, branch, count * threads_each, &launch);
}

static void mark_branch(cuda_simulation *self, branch_id branch)
{
    MD_DRIVER(self, cuEventRecord, self->events[branch], self->streams[branch]);
}

static void wait_for_mark(cuda_simulation *self, branch_id waiting, branch_id awaited)
{
    MD_DRIVER(self, cuStreamWaitEvent, self->streams[waiting], self->events[awaited], 0);
}

static void wait_for_branch(cuda_simulation *self, branch_id waiting, branch_id awaited)
{
    mark_branch(self, awaited);
    wait_for_mark(self, waiting, awaited);
}

static size_t warp_for_each_cluster(const md_list_arrays *list)
{
    return (size_t)(list->slot_capacity / CLUSTER_ATOMS) * WARP_SIZE;
}

/* Queues a kernel whose blocks draw their jobs, with at most so many on each multiprocessor. */
static void queue_staged(cuda_simulation *self, kernel_id kernel, branch_id branch, size_t threads,
                         size_t blocks_each, const md_launch *launch)
{
    size_t most = (size_t)self->base.session->multiprocessors * blocks_each * block_sizes[kernel];
    cbr_md_queue(self, kernel, branch, threads < most ? threads : most, launch);
}

void cbr_md_queue_search(cuda_simulation *self)
{
    if (self->gpu_chooses_cells)
        cbr_md_queue(self, ID_md_choose_cells, MAIN_BRANCH, 1, &self->launch);
    queue_staged(self, ID_md_search, MAIN_BRANCH, warp_for_each_cluster(&self->launch.list),
                 SEARCH_BLOCKS, &self->launch);
}

static void queue_pairs(cuda_simulation *self, const md_launch *launch)
{
    if (!needs_pairs(self->model, launch->skipped_groups)) {
        cbr_md_queue(self, ID_md_update_progress, MAIN_BRANCH, 1, launch);
        return;
    }
    int variant = pair_variant(&launch->law, false);
    if (launch->trial_sign && variant != PAIRS_PRECISE)
        variant = (variant & WITH_SWITCH) | PAIRS_PLAIN_TRIAL;
    else
        variant = pair_variant(&launch->law, launch->with_energy);
    cbr_md_queue(self, pair_kernels[variant][self->shape.form], MAIN_BRANCH,
                 warp_for_each_cluster(&launch->list), launch);
}

static void queue_custom_terms(cuda_simulation *self, md_launch launch)
{
    size_t centroid_threads = (size_t)self->shape.centroids * CENTROID_THREADS;
    launch.count = self->shape.custom_batches;
    wait_for_branch(self, CUSTOM_BRANCH, MAIN_BRANCH);
    if (centroid_threads)
        cbr_md_queue(self, ID_md_place_centroids, CUSTOM_BRANCH, centroid_threads, &launch);
    cbr_md_queue(
        self, ID_md_add_custom_terms, CUSTOM_BRANCH,
        smaller_word((cbr_word)launch.count * WARP_SIZE, (cbr_word)self->shape.evaluator_threads),
        &launch);
    if (centroid_threads && !launch.trial_sign)
        cbr_md_queue(self, ID_md_spread_centroid_forces, CUSTOM_BRANCH, centroid_threads, &launch);
}

static void queue_custom_pairs(cuda_simulation *self, md_launch launch)
{
    size_t clusters = (size_t)(launch.list.slot_capacity / CLUSTER_ATOMS);
    launch.work = self->rounds;
    for (launch.first = 0; self->rounds && launch.first < self->shape.pair_forces; launch.first++) {
        if (is_skipped(launch.skipped_groups, self->model->pair_forces[launch.first].booking.group))
            continue;
        cbr_transfer(&self->base, self->rounds + most_rounds(&launch.list) * sizeof(double), NULL,
                     sizeof(uint32_t), self->streams[CUSTOM_BRANCH]);
        cbr_md_queue(self, ID_md_find_custom_pairs, CUSTOM_BRANCH, clusters * DEFAULT_THREADS,
                     &launch);
        cbr_md_queue(self, ID_md_add_custom_pairs, CUSTOM_BRANCH,
                     (size_t)self->shape.evaluator_threads, &launch);
        if (launch.with_energy)
            cbr_md_queue(self, ID_md_sum_custom_pairs, CUSTOM_BRANCH, clusters * WARP_SIZE,
                         &launch);
    }
}

void cbr_md_sort_into_tiles(cuda_simulation *self)
{
    const md_launch *launch = &self->launch;
    if (!has_mesh(self->model))
        return;
    cbr_md_zero_array(self, launch->mesh.tiles);
    cbr_md_queue(self, ID_md_count_tiles, MAIN_BRANCH, (size_t)launch->atom_count, launch);
    queue_items(self, ID_md_lay_out_tiles, MAIN_BRANCH, tile_count(&launch->mesh), 1, *launch);
    cbr_md_queue(self, ID_md_fill_tiles, MAIN_BRANCH, (size_t)launch->atom_count, launch);
    self->tile_sort_age = 0;
}

void cbr_md_sort_if_due(cuda_simulation *self, int steps)
{
    bool is_fast = self->launch.law.is_prolate;
    if (self->tile_sort_age >= (is_fast ? STEPS_BETWEEN_FAST_SORTS : STEPS_BETWEEN_TILE_SORTS))
        cbr_md_sort_into_tiles(self);
    self->tile_sort_age += has_mesh(self->model) ? steps : 0;
}

/* The pairs wait for the mark before cuFFT's kernels, whose long chain needs a head start. */
static void queue_mesh(cuda_simulation *self, const md_launch *launch)
{
    const md_mesh_arrays *mesh = &launch->mesh;
    size_t threads = tile_count(mesh) * TILE_THREADS;
    if (mesh->roots) {
        queue_staged(self, ID_md_whole_mesh, MESH_BRANCH, threads, 1, launch);
        return;
    }
    cbr_md_queue(self, ID_md_spread_charges, MESH_BRANCH, threads, launch);
    queue_items(self, ID_md_convert_grid, MESH_BRANCH, divide_up(grid_points(mesh), 4), 1, *launch);
    mark_branch(self, MESH_BRANCH);
    CUFFT(self, cufftExecR2C, self->plans[FORWARD_PLAN], mesh->points, mesh->spectrum);
    queue_items(self, ID_md_convolve, MESH_BRANCH, spectrum_entries(mesh), 1, *launch);
    if (launch->trial_sign)
        return;
    CUFFT(self, cufftExecC2R, self->plans[BACKWARD_PLAN], mesh->spectrum, mesh->points);
    cbr_md_queue(self, ID_md_gather_forces, MESH_BRANCH, threads, launch);
}

static void queue_level(cuda_simulation *self, kernel_id kernel, int level, md_launch launch)
{
    const int32_t *starts = self->shape.level_starts + level;
    launch.first = starts[0];
    queue_items(self, kernel, MAIN_BRANCH, (size_t)(starts[1] - starts[0]), 1, launch);
}

void cbr_md_queue_forces(cuda_simulation *self, md_launch launch, bool in_step)
{
    const step_shape *shape = &self->shape;
    size_t batches = (size_t)(in_step ? shape->moving_batches : shape->batches);
    bool with_mesh = needs_mesh(self->model, launch.skipped_groups);
    if (with_mesh) {
        wait_for_branch(self, MESH_BRANCH, MAIN_BRANCH);
        queue_mesh(self, &launch);
    }

    /* A few custom terms are a long wait, and start at once. Many would hold up the search. */
    bool has_many_customs = shape->custom_batches > self->base.session->multiprocessors;
    if (shape->custom_batches && !has_many_customs)
        queue_custom_terms(self, launch);
    if (self->model->nonbonded && launch.trial_sign <= 0)
        cbr_md_queue_search(self);
    if (has_many_customs)
        queue_custom_terms(self, launch);
    if (shape->pair_forces) {
        wait_for_branch(self, CUSTOM_BRANCH, MAIN_BRANCH);
        queue_custom_pairs(self, launch);
    }
    if (batches) {
        wait_for_branch(self, TERMS_BRANCH, MAIN_BRANCH);
        queue_items(self, ID_md_add_terms, TERMS_BRANCH, batches, WARP_SIZE, launch);
    }
    if (with_mesh && !launch.mesh.roots)
        wait_for_mark(self, MAIN_BRANCH, MESH_BRANCH);
    queue_pairs(self, &launch);
    if (with_mesh)
        wait_for_branch(self, MAIN_BRANCH, MESH_BRANCH);
    if (batches)
        wait_for_branch(self, MAIN_BRANCH, TERMS_BRANCH);
    if (shape->pair_forces || shape->custom_batches)
        wait_for_branch(self, MAIN_BRANCH, CUSTOM_BRANCH);
    for (int level = launch.trial_sign ? 0 : shape->site_levels; level-- > 0;)
        queue_level(self, ID_md_spread_site_forces, level, launch);
}

void cbr_md_queue_sites(cuda_simulation *self, md_launch launch)
{
    for (int level = 0; level < self->shape.site_levels; level++)
        queue_level(self, ID_md_place_sites, level, launch);
}

void cbr_md_queue_step(cuda_simulation *self)
{
    cbr_md_queue_forces(self, self->launch, true);
    size_t threads = (size_t)self->shape.group_batches * MOVE_THREADS;
    if (self->has_collisions)
        cbr_md_queue(self, ID_md_collide, MAIN_BRANCH, threads, &self->launch);
    cbr_md_queue(self, ID_md_integrate, MAIN_BRANCH, threads, &self->launch);
    cbr_md_queue_sites(self, self->launch);
}
