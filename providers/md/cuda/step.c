/* The one description of a step. It is the same whether it is launched or captured.
 *
 *          +-- spread -- transform -- convolve -- transform -- gather --+
 *     -----+-- search, if it is due --+-- pairs ------------------------+-- move --
 *                                     +-- bonded terms -----------------+
 *
 * The branches' priorities fall from the top one to the bottom one. PME is a chain of short
 * kernels, which must not queue behind the pair loop's blocks. The terms fill the pair loop's tail.
 * With these priorities, PME finds room without the pair kernel having to limit its own grid. */
#include "providers/md/common/pair.h"
#include "providers/md/cuda/simulation.h"

/* Hardly an atom leaves its tile in this many steps. Even one makes the whole kernel late. */
enum { STEPS_BETWEEN_TILE_SORTS = 24 };

#define BLOCK_SIZE(kernel, threads) [ID_##kernel] = (threads),
static const unsigned block_sizes[KERNEL_COUNT] = {MD_KERNELS(BLOCK_SIZE)};

static const struct {
    kernel_id mixed, type_table; /* for a mixing rule, and for a table of types */
} pair_kernels[PAIR_VARIANTS] = {
    [PAIRS_PLAIN] = {ID_md_pairs_plain, ID_md_pairs_plain_tabled},
    [PAIRS_SWITCHED] = {ID_md_pairs_switched, ID_md_pairs_switched_tabled},
    [PAIRS_PRECISE] = {ID_md_pairs_precise, ID_md_pairs_precise_tabled},
    [PAIRS_WITH_ENERGY] = {ID_md_pairs_with_energy, ID_md_pairs_with_energy_tabled},
};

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

static size_t warp_for_each_cluster(const md_list_arrays *list)
{
    return (size_t)(list->slot_capacity / CLUSTER_ATOMS) * WARP_SIZE;
}

static void queue_search_kernel(cuda_simulation *self, kernel_id kernel, size_t threads)
{
    size_t most = (size_t)self->base.session->multiprocessors * SEARCH_BLOCKS * DEFAULT_THREADS;
    cbr_md_queue(self, kernel, MAIN_BRANCH, threads < most ? threads : most, &self->launch);
}

void cbr_md_queue_search(cuda_simulation *self)
{
    int32_t atoms = self->model->atom_count;
    const md_list_arrays *list = &self->launch.list;
    if (self->gpu_chooses_cells)
        queue_search_kernel(self, ID_md_choose_cells, 1);
    queue_search_kernel(self, ID_md_bin_atoms, (size_t)atoms);
    queue_search_kernel(self, ID_md_lay_out_columns, (size_t)self->table.size * WARP_SIZE);
    queue_search_kernel(self, ID_md_fill_cells, (size_t)atoms);
    queue_search_kernel(self, ID_md_assign_slots, (size_t)atoms);
    queue_search_kernel(self, ID_md_build_pair_list, warp_for_each_cluster(list));
}

static void queue_pairs(cuda_simulation *self, const md_launch *launch)
{
    if (!self->model->nonbonded) {
        cbr_md_queue(self, ID_md_update_progress, MAIN_BRANCH, 1, launch);
        return;
    }
    int variant = pair_variant(&launch->law, launch->with_energy);
    kernel_id kernel =
        launch->type_pairs ? pair_kernels[variant].type_table : pair_kernels[variant].mixed;
    cbr_md_queue(self, kernel, MAIN_BRANCH, warp_for_each_cluster(&launch->list), launch);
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
    if (self->tile_sort_age >= STEPS_BETWEEN_TILE_SORTS)
        cbr_md_sort_into_tiles(self);
    self->tile_sort_age += has_mesh(self->model) ? steps : 0;
}

static void queue_mesh(cuda_simulation *self, const md_launch *launch)
{
    const md_mesh_arrays *mesh = &launch->mesh;
    size_t threads = tile_count(mesh) * TILE_THREADS;
    cbr_md_queue(self, ID_md_spread_charges, MESH_BRANCH, threads, launch);
    queue_items(self, ID_md_convert_grid, MESH_BRANCH, divide_up(grid_points(mesh), 4), 1, *launch);
    CUFFT(self, cufftExecR2C, self->plans[FORWARD_PLAN], mesh->points, mesh->spectrum);
    queue_items(self, ID_md_convolve, MESH_BRANCH, spectrum_entries(mesh), 1, *launch);
    CUFFT(self, cufftExecC2R, self->plans[BACKWARD_PLAN], mesh->spectrum, mesh->points);
    cbr_md_queue(self, ID_md_gather_forces, MESH_BRANCH, threads, launch);
}

static void queue_level(cuda_simulation *self, kernel_id kernel, int level, md_launch launch)
{
    const int32_t *starts = self->model->level_starts + level;
    launch.first = starts[0];
    queue_items(self, kernel, MAIN_BRANCH, (size_t)(starts[1] - starts[0]), 1, launch);
}

static void wait_for_branch(cuda_simulation *self, branch_id waiting, branch_id awaited)
{
    MD_DRIVER(self, cuEventRecord, self->events[awaited], self->streams[awaited]);
    MD_DRIVER(self, cuStreamWaitEvent, self->streams[waiting], self->events[awaited], 0);
}

void cbr_md_queue_forces(cuda_simulation *self, md_launch launch, bool in_step)
{
    size_t batches = (size_t)(in_step ? self->moving_batch_count : self->batch_count);
    if (has_mesh(self->model)) {
        wait_for_branch(self, MESH_BRANCH, MAIN_BRANCH);
        queue_mesh(self, &launch);
    }
    if (self->model->nonbonded)
        cbr_md_queue_search(self);
    if (batches) {
        wait_for_branch(self, TERMS_BRANCH, MAIN_BRANCH);
        queue_items(self, ID_md_add_terms, TERMS_BRANCH, batches, WARP_SIZE, launch);
    }
    queue_pairs(self, &launch);
    if (has_mesh(self->model))
        wait_for_branch(self, MAIN_BRANCH, MESH_BRANCH);
    if (batches)
        wait_for_branch(self, MAIN_BRANCH, TERMS_BRANCH);
    for (int level = self->model->site_level_count; level-- > 0;)
        queue_level(self, ID_md_spread_site_forces, level, launch);
}

void cbr_md_queue_sites(cuda_simulation *self)
{
    for (int level = 0; level < self->model->site_level_count; level++)
        queue_level(self, ID_md_place_sites, level, self->launch);
}

void cbr_md_queue_step(cuda_simulation *self)
{
    cbr_md_queue_forces(self, self->launch, true);
    cbr_md_queue(self, ID_md_integrate, MAIN_BRANCH, (size_t)self->group_batch_count * MOVE_THREADS,
                 &self->launch);
    cbr_md_queue_sites(self);
}
