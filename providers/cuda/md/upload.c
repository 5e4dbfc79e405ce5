/* Fills a simulation's md_launch with arrays on the device. */
#include "common/md/bonded.h"
#include "cuda/md/simulation.h"

#include <stdlib.h>

#define COPY_OF(items, count) cbr_md_device_array(self, items, (size_t)(count), sizeof *(items))
#define ZEROS(array, count) \
    ((array) = cbr_md_device_array(self, NULL, (size_t)(count), sizeof *(array)))

/* Zeroed, and never empty. NULL after an error. */
static void *host_array(cuda_simulation *self, size_t count, size_t size)
{
    void *items = is_well(self) ? calloc(count + 1, size) : NULL;
    if (is_well(self) && !items)
        self->status = cbr_fail_to_allocate(self->errors, count * size, CUBRIDGE_HOST);
    return items;
}

static md_rows upload_rows(cuda_simulation *self, const md_rows *rows)
{
    md_rows copy = {rows->count, COPY_OF(rows->starts, rows->count + 1)};
    copy.items = COPY_OF(rows->items, rows->starts[rows->count]);
    return copy;
}

/* The old rows go first, since the two may not fit together. Without rows, every search overflows.
 */
void cbr_md_make_rows(cuda_simulation *self, int32_t capacity)
{
    md_list_arrays *list = &self->launch.list;
    if (!is_well(self))
        return;
    if (list->entries)
        cbr_md_free_array(self, list->entries);
    size_t entries = (size_t)(list->slot_capacity / CLUSTER_ATOMS) * (size_t)capacity;
    list->entries =
        cbr_md_device_array(self, NULL, entries, sizeof *list->entries + sizeof *list->masks);
    list->masks = list->entries ? (uint8_t *)(list->entries + entries) : NULL;
    list->row_capacity = list->entries ? capacity : 0;
    self->generation++;
}

static void upload_nonbonded(cuda_simulation *self, const md_nonbonded *nonbonded)
{
    md_launch *launch = &self->launch;
    md_list_arrays *list = &launch->list;
    int32_t atoms = launch->atom_count;
    int32_t slots = list->slot_capacity = cluster_capacity(atoms) * CLUSTER_ATOMS;
    launch->law = nonbonded->law;
    launch->geometric = nonbonded->mixing == CUBRIDGE_MD_GEOMETRIC;
    launch->type_count = nonbonded->type_count;
    launch->charges = COPY_OF(nonbonded->charges, atoms);
    launch->traits = COPY_OF(nonbonded->traits, atoms);
    launch->type_pairs =
        COPY_OF(nonbonded->type_pairs, nonbonded->type_count * nonbonded->type_count);
    list->cutoff = nonbonded->cutoff;
    list->exclusions = upload_rows(self, &nonbonded->exclusions);
    ZEROS(list->cell_counts, cell_capacity(atoms));
    ZEROS(list->cell_starts, cell_capacity(atoms));
    ZEROS(list->arrivals, atoms);
    ZEROS(list->placements, atoms);
    ZEROS(list->unordered_atoms, slots);
    ZEROS(list->atoms, slots);
    ZEROS(list->anchors, slots);
    ZEROS(list->points, slots);
    ZEROS(list->traits, slots);
    ZEROS(list->lengths, slots / CLUSTER_ATOMS);
    ZEROS(launch->pair_sums, 3 * slots);
    cbr_md_make_rows(self, first_row_capacity(self->model, LIST_BUFFER));
}

/* A point has room for 16 of the largest charge, and more if the grid is coarse. An atom gives
 * one point at most a fifth of its own. */
static float choose_charge_units(const md_model *model, size_t points)
{
    double largest = 1e-9;
    for (int32_t atom = 0; atom < model->atom_count; atom++)
        largest = fmax(largest, fabsf(model->nonbonded->charges[atom]));
    double room = 16 * largest * fmax(1, model->atom_count / (double)points);
    return ldexpf(1, 29 - ilogb(room));
}

static void upload_mesh(cuda_simulation *self, const md_nonbonded *nonbonded)
{
    md_mesh_arrays *mesh = &self->launch.mesh;
    int32_t atoms = self->launch.atom_count;
    int32_t slots = self->launch.list.slot_capacity;
    for (int axis = 0; axis < 3; axis++) {
        mesh->grid[axis] = nonbonded->grid[axis];
        mesh->inverse_moduli[axis] = COPY_OF(nonbonded->inverse_moduli[axis], mesh->grid[axis]);
    }
    mesh->charge_units = choose_charge_units(self->model, grid_points(mesh));
    ZEROS(mesh->charges, 4 * groups_of(grid_points(mesh), 4));
    ZEROS(mesh->points, 4 * groups_of(grid_points(mesh), 4));
    ZEROS(mesh->spectrum, spectrum_entries(mesh));
    ZEROS(mesh->forces, 3 * atoms);

    int32_t *order = host_array(self, (size_t)slots, sizeof *order);
    for (int32_t slot = 0; order && slot < slots; slot++)
        order[slot] = slot < atoms ? slot : NO_ATOM;
    mesh->order = COPY_OF(order, slots);
    free(order);
    cbr_md_make_plans(self);
}

/* All lists share one array of atoms and one of parameters. */
static void upload_term_lists(cuda_simulation *self, md_term_list *lists)
{
    const md_model *model = self->model;
    size_t atom_total = 0;
    size_t parameter_total = 0;
    for (int32_t i = 0; i < model->term_list_count; i++) {
        lists[i] = model->term_lists[i];
        atom_total += (size_t)lists[i].count * (size_t)term_atoms(lists[i].kind);
        parameter_total += (size_t)lists[i].count * (size_t)term_parameters(lists[i].kind);
    }
    int32_t *atoms = cbr_md_device_array(self, NULL, atom_total, sizeof *atoms);
    double *parameters = cbr_md_device_array(self, NULL, parameter_total, sizeof *parameters);
    for (int32_t i = 0; atoms && parameters && i < model->term_list_count; i++) {
        size_t atom_count = (size_t)lists[i].count * (size_t)term_atoms(lists[i].kind);
        size_t parameter_count = (size_t)lists[i].count * (size_t)term_parameters(lists[i].kind);
        cbr_md_copy(self, atoms, lists[i].atoms, atom_count * sizeof *atoms);
        cbr_md_copy(self, parameters, lists[i].parameters, parameter_count * sizeof *parameters);
        lists[i].atoms = atoms;
        lists[i].parameters = parameters;
        atoms += atom_count;
        parameters += parameter_count;
    }
    self->launch.term_lists = COPY_OF(lists, model->term_list_count);
}

static int32_t batches_for(int32_t terms)
{
    return (int32_t)groups_of((size_t)terms, WARP_LANES);
}

static void upload_terms(cuda_simulation *self)
{
    const md_model *model = self->model;
    for (int32_t i = 0; i < model->term_list_count; i++) {
        /* Only the last list has terms that a step leaves out. */
        self->moving_batch_count =
            self->batch_count + batches_for(model->term_lists[i].moving_count);
        self->batch_count += batches_for(model->term_lists[i].count);
    }
    md_term_list *lists = host_array(self, (size_t)model->term_list_count, sizeof *lists);
    md_batch *batches = host_array(self, (size_t)self->batch_count, sizeof *batches);
    if (lists && batches) {
        upload_term_lists(self, lists);
        md_batch *next = batches;
        for (int32_t i = 0; i < model->term_list_count; i++)
            for (int32_t first = 0; first < lists[i].count; first += WARP_LANES)
                *next++ = (md_batch){i, first};
        self->launch.batches = COPY_OF(batches, self->batch_count);
    }
    free(lists);
    free(batches);
    self->launch.maps = COPY_OF(model->maps, model->map_count);
    self->launch.map_coefficients = COPY_OF(model->map_coefficients, model->map_coefficient_count);
}

static void upload_segments(cuda_simulation *self)
{
    const md_model *model = self->model;
    md_launch *launch = &self->launch;
    size_t segments = FIRST_TERM_SEGMENT + (size_t)model->term_list_count;
    self->energies = host_array(self, segments, sizeof *self->energies);
    int32_t *starts = host_array(self, segments + 1, sizeof *starts);
    if (!starts)
        return;
    starts[COULOMB_SEGMENT] = model->nonbonded ? model->atom_count : 0;
    starts[MESH_SEGMENT] = 2 * starts[COULOMB_SEGMENT];
    starts[FIRST_TERM_SEGMENT] =
        starts[MESH_SEGMENT] + batches_for((int32_t)spectrum_entries(&launch->mesh));
    for (size_t i = FIRST_TERM_SEGMENT; i < segments; i++)
        starts[i + 1] = starts[i] + batches_for(model->term_lists[i - FIRST_TERM_SEGMENT].count);
    launch->segment_starts = COPY_OF(starts, segments + 1);
    ZEROS(launch->partial_energies, starts[segments]);
    ZEROS(launch->energies, segments);
    free(starts);
}

static void upload_units(cuda_simulation *self)
{
    const md_model *model = self->model;
    size_t room = (size_t)model->unit_count + (size_t)(MD_MAX_UNIT_ATOMS + 1) * WARP_LANES;
    md_unit *units = host_array(self, room, sizeof *units);
    for (int32_t i = 0; units && i < model->unit_count; i++) {
        const md_shape *shape = &model->shapes[model->units[i].shape];
        const md_shape *last = i ? &model->shapes[model->units[i - 1].shape] : shape;
        while ((shape->kind != last->kind || shape->size != last->size) &&
               self->padded_units % WARP_LANES)
            units[self->padded_units++].shape = NO_SHAPE;
        units[self->padded_units++] = model->units[i];
    }
    self->launch.units = COPY_OF(units, self->padded_units);
    self->launch.shapes = COPY_OF(model->shapes, model->shape_count);
    free(units);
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
    launch->molecules = upload_rows(self, &model->molecules);
    if (model->nonbonded)
        upload_nonbonded(self, model->nonbonded);
    if (has_mesh(model))
        upload_mesh(self, model->nonbonded);
    if (model->site_count)
        upload_sites(self);
    upload_terms(self);
    upload_segments(self);
    upload_units(self);
}
