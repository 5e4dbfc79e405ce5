/* Fills a simulation's md_launch with arrays on the device. */
#include "providers/md/cuda/upload.h"

static md_csr upload_csr(cuda_simulation *self, const md_csr *rows)
{
    md_csr copy = {rows->count, COPY_OF(rows->starts, rows->count + 1)};
    copy.items = COPY_OF(rows->items, rows->starts[rows->count]);
    return copy;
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
    REPLACE(list->posq, slots);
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

static const md_exclusion_bits *upload_exclusion_bits(cuda_simulation *self,
                                                      const md_csr *exclusions)
{
    md_exclusion_bits *exclusion_bits =
        host_array(self, (size_t)exclusions->count, sizeof *exclusion_bits);
    for (int32_t atom = 0; exclusion_bits && atom < exclusions->count; atom++) {
        md_exclusion_bits *excluded = &exclusion_bits[atom];
        excluded->span = span_of_exclusions(exclusions, atom);
        for (int32_t i = exclusions->starts[atom]; i < exclusions->starts[atom + 1]; i++) {
            uint32_t into = (uint32_t)exclusions->items[i] - excluded->span.first;
            excluded->bits |= into < EXCLUSION_BITS ? 1ULL << into : 0;
        }
    }
    const md_exclusion_bits *copy = COPY_OF(exclusion_bits, exclusions->count);
    free(exclusion_bits);
    return copy;
}

static void upload_nonbonded(cuda_simulation *self, const md_nonbonded *nonbonded)
{
    md_launch *launch = &self->launch;
    md_list_arrays *list = &launch->list;
    int32_t atoms = launch->atom_count;
    launch->law = nonbonded->law;
    launch->geometric = nonbonded->mixing == CUBRIDGE_MD_GEOMETRIC;
    launch->type_count = nonbonded->type_count;
    launch->charges = COPY_OF(nonbonded->charges, atoms);
    launch->lj = COPY_OF(nonbonded->lj, atoms);
    launch->type_pairs =
        COPY_OF(nonbonded->type_pairs, nonbonded->type_count * nonbonded->type_count);
    list->exclusions = upload_csr(self, &nonbonded->exclusions);
    list->exclusion_bits = upload_exclusion_bits(self, &nonbonded->exclusions);
    ZEROS(list->bin_entries, atoms);
    ZEROS(list->placements, atoms);
    cbr_md_make_columns(self, most_full_columns(atoms), first_row_capacity(self->model));
}

/* A point has room for 16 of the largest charge, and more if the grid is coarse. An atom gives
 * one point at most a fifth of its own. */
static float choose_charge_scale(const md_model *model, size_t points)
{
    double largest = 1e-9;
    for (int32_t atom = 0; atom < model->atom_count; atom++)
        largest = fmax(largest, fabsf(model->nonbonded->charges[atom]));
    double room = 16 * largest * fmax(1, model->atom_count / (double)points);
    return ldexpf(1, 29 - ilogb(room));
}

/* A tile of average density should leave a few of its block's threads to spare, and most
 * multiprocessors should get one. Smaller tiles only add to the halos. */
static int32_t choose_tile_edge(const cuda_simulation *self, size_t points)
{
    double tiles = fmax(self->launch.atom_count / (0.8 * TILE_THREADS),
                        0.75 * self->base.session->multiprocessors);
    return (int32_t)fmax(2, fmin(cbrt((double)points / tiles), MAX_TILE_EDGE));
}

static void upload_mesh(cuda_simulation *self, const md_nonbonded *nonbonded)
{
    md_mesh_arrays *mesh = &self->launch.mesh;
    int32_t atoms = self->launch.atom_count;
    for (int axis = 0; axis < 3; axis++) {
        mesh->grid[axis] = nonbonded->grid[axis];
        mesh->inverse_moduli[axis] = COPY_OF(nonbonded->inverse_moduli[axis], mesh->grid[axis]);
    }
    mesh->tile_edge = choose_tile_edge(self, grid_points(mesh));
    for (int axis = 0; axis < 3; axis++)
        mesh->tile_counts[axis] = (mesh->grid[axis] - 1) / mesh->tile_edge + 1;
    mesh->charge_scale = choose_charge_scale(self->model, grid_points(mesh));
    ZEROS(mesh->charges, 4 * divide_up(grid_points(mesh), 4));
    ZEROS(mesh->points, 4 * divide_up(grid_points(mesh), 4));
    ZEROS(mesh->spectrum, spectrum_entries(mesh));
    ZEROS(mesh->forces, 3 * atoms);
    ZEROS(mesh->tiles, tile_count(mesh) + 1);
    ZEROS(mesh->bin_entries, atoms);
    ZEROS(mesh->order, atoms);
    cbr_md_make_plans(self);
}

/* Returns the first group that is left for the next batch. */
static int32_t form_group_batch(const md_model *model, int32_t next, md_group_batch *batch,
                                md_thread_atom *atoms)
{
    for (int i = 0; i < MOVE_THREADS; i++)
        atoms[i].atom = NO_ATOM;
    *batch = (md_group_batch){.kind = MD_STAR, .size = 1, .count = 0};
    for (; next < model->group_count; next++) {
        const md_group *group = &model->groups[next];
        const md_shape *shape = &model->shapes[group->shape];
        bool is_alike = shape->kind == batch->kind && shape->size == batch->size;
        if (batch->count && (!is_alike || (batch->count + 1) * shape->size > MOVE_THREADS))
            break;
        *batch = (md_group_batch){.kind = (uint8_t)shape->kind,
                                  .size = (uint8_t)shape->size,
                                  .count = (uint8_t)(batch->count + 1)};
        for (int i = 0; i < shape->size; i++)
            *atoms++ = (md_thread_atom){group->atoms[i], group->shape};
    }
    return next;
}

/* There is always a batch, since its block counts the step. */
static void upload_groups(cuda_simulation *self)
{
    const md_model *model = self->model;
    size_t room =
        (size_t)model->atom_count / (MOVE_THREADS - MD_MAX_GROUP_ATOMS) + MD_MAX_GROUP_ATOMS + 1;
    md_group_batch *batches = host_array(self, room, sizeof *batches);
    md_thread_atom *atoms = host_array(self, room * MOVE_THREADS, sizeof *atoms);
    size_t count = 0;
    for (int32_t next = 0; batches && atoms && (!count || next < model->group_count); count++)
        next = form_group_batch(model, next, &batches[count], &atoms[count * MOVE_THREADS]);
    self->group_batch_count = (int32_t)count;
    self->launch.group_batches = COPY_OF(batches, count);
    self->launch.thread_atoms = COPY_OF(atoms, count * MOVE_THREADS);
    self->launch.shapes = COPY_OF(model->shapes, model->shape_count);
    free(batches);
    free(atoms);
}

static void upload_sites(cuda_simulation *self)
{
    const md_model *model = self->model;
    uint8_t *is_site = host_array(self, (size_t)model->atom_count, sizeof *is_site);
    for (int32_t i = 0; is_site && i < model->site_count; i++)
        is_site[model->sites[i].atom] = true;
    self->launch.is_site = COPY_OF(is_site, model->atom_count);
    self->launch.sites = COPY_OF(model->sites, model->site_count);
    self->launch.site_parents = COPY_OF(model->site_parents, model->site_parent_count);
    self->launch.site_weights = COPY_OF(model->site_weights, model->site_weight_count);
    free(is_site);
}

void cbr_md_upload_model(cuda_simulation *self)
{
    const md_model *model = self->model;
    md_launch *launch = &self->launch;
    int32_t atoms = launch->atom_count = model->atom_count;
    ZEROS(launch->space, 1);
    ZEROS(launch->motion, 1);
    ZEROS(launch->progress, 1);
    ZEROS(launch->positions, atoms);
    ZEROS(launch->velocities, atoms);
    ZEROS(launch->anchors, atoms);
    ZEROS(launch->term_sums, 3 * atoms);
    ZEROS(self->staged_forces, atoms);
    ZEROS(self->saved_positions, atoms);
    launch->molecules = upload_csr(self, &model->molecules);
    if (model->nonbonded)
        upload_nonbonded(self, model->nonbonded);
    if (has_mesh(model))
        upload_mesh(self, model->nonbonded);
    if (model->site_count)
        upload_sites(self);
    cbr_md_upload_terms(self);
    upload_groups(self);
}
