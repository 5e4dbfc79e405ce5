/* The arrays that the kernels work in: the state, the pair list and PME's grid. */
#include "providers/md/cuda/upload.h"

#include <string.h>

/* A custom force over the list needs an energy and a word for each round that it could have. */
void cbr_md_make_rounds(cuda_simulation *self)
{
    const char *old = self->rounds;
    size_t bytes = (most_rounds(&self->launch.list) + 1) * (sizeof(double) + sizeof(uint32_t));
    ZEROS(self->rounds, self->model->pair_force_count ? bytes : 0);
    self->generation += self->rounds != old;
    self->has_model &= is_ok(&self->base);
}

/* The old rows go first, since the two may not fit together. If the new ones cannot be had, any
 * search that finds a pair overflows. */
void cbr_md_make_rows(cuda_simulation *self, int32_t capacity)
{
    md_list_arrays *list = &self->launch.list;
    if (!is_ok(&self->base))
        return;
    cbr_release(&self->base, list->entries);
    size_t entries = (size_t)(list->slot_capacity / CLUSTER_ATOMS) * (size_t)capacity + WARP_SIZE;
    list->entries =
        cbr_md_device_array(self, NULL, entries, sizeof *list->entries + sizeof *list->masks);
    list->masks = list->entries ? (uint8_t *)(list->entries + entries) : NULL;
    list->row_capacity = list->entries ? capacity : 0;
    self->generation++;
    cbr_md_make_rounds(self);
}

/* Returns a zeroed array in place of the old one, or the old one if no other can be had. */
static void *replaced(cuda_simulation *self, void *old, size_t count, size_t size)
{
    void *address = cbr_md_device_array(self, NULL, count, size);
    if (!address)
        return old;
    cbr_release(&self->base, old);
    return address;
}

#define REPLACE(array, count) ((array) = replaced(self, array, (size_t)(count), sizeof *(array)))

/* Makes every array whose size follows from the number of columns. After an error, each is at least
 * as large as it was, and the capacities stay. */
void cbr_md_make_columns(cuda_simulation *self, int32_t columns, int32_t row_capacity)
{
    md_list_arrays *list = &self->launch.list;
    int32_t atoms = self->launch.atom_count;
    int32_t clusters = cluster_capacity(atoms, columns), slots = clusters * CLUSTER_ATOMS;
    REPLACE(self->table.keys, columns);
    REPLACE(list->cell_counts, cell_capacity(atoms, columns));
    REPLACE(list->cell_starts, cell_capacity(atoms, columns));
    REPLACE(list->unordered_atoms, slots);
    REPLACE(list->atoms, slots);
    REPLACE(list->anchors, slots);
    REPLACE(list->posq, (1 + OF_TRIAL) * slots);
    REPLACE(list->lj, slots);
    REPLACE(list->columns, clusters);
    REPLACE(list->shell_ends, clusters * ROW_SHELLS);
    REPLACE(self->launch.pair_sums, pair_sum_words(slots));
    self->generation++;
    if (!is_ok(&self->base))
        return;
    self->table.size = columns;
    list->slot_capacity = slots;
    cbr_md_make_rows(self, row_capacity);
}

static double count_tiles(const int32_t grid[3], const int32_t edges[3], int32_t counts[3])
{
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = (grid[axis] - 1) / edges[axis] + 1;
    return (double)counts[0] * counts[1] * counts[2];
}

/* The multiprocessors take tiles in rounds, and a round lasts as long as its fullest tile. So these
 * are the smallest tiles that need no more rounds than the largest would. Beside other simulations,
 * there are fewer, since a block that waits takes room that they could use. */
static void choose_tiles(cuda_simulation *self)
{
    md_mesh_arrays *mesh = &self->launch.mesh;
    int multiprocessors = self->base.session->multiprocessors;
    enum { CHOICES = MAX_TILE_EDGE - MIN_TILE_EDGE + 1 };
    int32_t *best = mesh->tile_edges, *counts = mesh->tile_counts;
    best[0] = best[1] = best[2] = MAX_TILE_EDGE;
    double most = ceil(count_tiles(mesh->grid, best, counts) / multiprocessors) * multiprocessors;
    if (self->has_company)
        most = fmin(most, self->launch.atom_count / (1.6 * TILE_THREADS));
    for (int i = 0; i < CHOICES * CHOICES * CHOICES; i++) {
        const int32_t edges[3] = {MIN_TILE_EDGE + i / (CHOICES * CHOICES),
                                  MIN_TILE_EDGE + i / CHOICES % CHOICES,
                                  MIN_TILE_EDGE + i % CHOICES};
        if (count_tiles(mesh->grid, edges, counts) <= most &&
            edges[0] * edges[1] * edges[2] < best[0] * best[1] * best[2])
            memcpy(best, edges, sizeof edges);
    }
    count_tiles(mesh->grid, best, counts);
}

/* There are never more tiles than a simulation has alone, so their array stays. */
void cbr_md_set_company(cuda_simulation *self, bool has_company)
{
    if (has_company == self->has_company)
        return;
    self->has_company = has_company;
    self->generation++;
    if (has_mesh(self->model))
        choose_tiles(self);
    cbr_md_sort_into_tiles(self);
}

static bool has_own_transform(const md_nonbonded *nonbonded)
{
    const int32_t *grid = nonbonded->grid;
    return nonbonded->law.is_prolate &&
           larger(grid[0], larger(grid[1], grid[2])) <= MAX_OWN_TRANSFORM;
}

static void make_roots(cuda_simulation *self, md_mesh_arrays *mesh)
{
    md_complex roots[3][MAX_FOLDED];
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < MAX_FOLDED; i++) {
            double angle = 2 * MD_PI * i / mesh->grid[axis];
            roots[axis][i] = (md_complex){(float)cos(angle), (float)sin(angle)};
        }
    }
    FILL(mesh->roots, roots[0], 3 * MAX_FOLDED);
    mesh->lines_in_job = TILE_THREADS / (mesh->grid[0] / 2 + 1);
    mesh->line_jobs = (mesh->grid[1] * (mesh->grid[2] / 2 + 1) - 1) / mesh->lines_in_job + 1;
    ZEROS(mesh->jobs, 1);
}

static void make_mesh(cuda_simulation *self, const md_nonbonded *nonbonded)
{
    md_mesh_arrays *mesh = &self->launch.mesh;
    int32_t atoms = self->launch.atom_count;
    for (int axis = 0; axis < 3; axis++) {
        mesh->grid[axis] = nonbonded->grid[axis];
        FILL(mesh->inverse_moduli[axis], nonbonded->inverse_moduli[axis], mesh->grid[axis]);
    }
    mesh->window = nonbonded->window;
    choose_tiles(self);
    ZEROS(mesh->charges, 4 * divide_up(grid_points(mesh), 4));
    ZEROS(mesh->points, 4 * divide_up(grid_points(mesh), 4));
    ZEROS(mesh->spectrum, spectrum_entries(mesh));
    ZEROS(mesh->forces, 3 * atoms);
    ZEROS(mesh->tiles, tile_count(mesh) + 1);
    ZEROS(mesh->bin_entries, atoms);
    ZEROS(mesh->order, atoms);
    if (has_own_transform(nonbonded))
        make_roots(self, mesh);
    else
        cbr_md_make_plans(self);
}

void cbr_md_make_arrays(cuda_simulation *self)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    md_launch *launch = &self->launch;
    int32_t atoms = launch->atom_count = self->model->atom_count;
    md_space spaces[1 + OF_TRIAL] = {0};
    for (size_t i = 0; nonbonded && i < COUNT_OF(spaces); i++)
        spaces[i] = (md_space){.full_cells.periodic = nonbonded->periodic,
                               .cutoff = nonbonded->cutoff,
                               .spectrum = nonbonded->spectrum};
    FILL(launch->space, spaces, COUNT_OF(spaces));
    ZEROS(launch->progress, 1 + OF_TRIAL);
    ZEROS(launch->motion, 1);
    ZEROS(launch->positions, atoms);
    ZEROS(launch->velocities, atoms);
    ZEROS(launch->anchors, atoms);
    ZEROS(launch->term_sums, 3 * atoms);
    ZEROS(self->staged_forces, atoms);
    if (!nonbonded)
        return;
    ZEROS(launch->list.jobs, 1);
    ZEROS(launch->list.bin_entries, atoms);
    ZEROS(launch->list.placements, atoms);
    cbr_md_make_columns(self, most_full_columns(atoms), first_row_capacity(self->model));
    if (has_mesh(self->model))
        make_mesh(self, nonbonded);
}
