/* Copies a model's arrays to the device. */
#include "providers/md/cuda/upload.h"

#include <string.h>

static void upload_csr(cuda_simulation *self, md_csr *copy, const md_csr *rows)
{
    copy->count = rows->count;
    FILL(copy->starts, rows->starts, rows->count + 1);
    FILL(copy->items, rows->items, rows->starts[rows->count]);
}

static void upload_exclusion_bits(cuda_simulation *self, const md_csr *exclusions)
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
    FILL(self->launch.list.exclusion_bits, exclusion_bits, exclusions->count);
    free(exclusion_bits);
}

static void upload_nonbonded(cuda_simulation *self, const md_nonbonded *nonbonded)
{
    md_launch *launch = &self->launch;
    int32_t atoms = launch->atom_count;
    launch->law = nonbonded->law;
    launch->geometric = nonbonded->mixing == CUBRIDGE_MD_GEOMETRIC;
    launch->type_count = nonbonded->type_count;
    FILL(launch->charges, nonbonded->charges, atoms);
    FILL(launch->lj, nonbonded->lj, atoms);
    FILL(launch->type_pairs, nonbonded->type_pairs, nonbonded->type_count * nonbonded->type_count);
    upload_csr(self, &launch->list.exclusions, &nonbonded->exclusions);
    upload_exclusion_bits(self, &nonbonded->exclusions);
    self->shape.has_pairs = !nonbonded->is_idle;
    self->shape.form = (int32_t)nonbonded->form;
}

/* A point has room for 16 of the largest charge, and more if the grid is coarse. An atom gives
 * one point at most a fifth of its own. A graph freezes the scale, so where offsets change charges,
 * it is one that serves a divalent ion too. */
void cbr_md_choose_charge_scale(cuda_simulation *self)
{
    const md_model *model = self->model;
    md_mesh_arrays *mesh = &self->launch.mesh;
    if (!has_mesh(model))
        return;
    double least = model->globals.target_count ? 2 * sqrt(CUBRIDGE_MD_COULOMB) : 1e-9;
    double largest = fmax(least, model->nonbonded->all_charges.largest);
    double room = 16 * largest * fmax(1, model->atom_count / (double)grid_points(mesh));
    float scale = ldexpf(1, 29 - ilogb(room));
    self->generation += scale != mesh->charge_scale;
    mesh->charge_scale = scale;
}

static void upload_molecules(cuda_simulation *self)
{
    const md_csr *molecules = &self->model->molecules;
    md_trial *trial = &self->trial;
    int32_t *molecule_of = host_array(self, (size_t)self->model->atom_count, sizeof *molecule_of);
    for (int32_t molecule = 0; molecule_of && molecule < molecules->count; molecule++)
        for (int32_t i = molecules->starts[molecule]; i < molecules->starts[molecule + 1]; i++)
            molecule_of[molecules->items[i]] = molecule;
    upload_csr(self, &trial->molecules, molecules);
    FILL(trial->molecule_of, molecule_of, self->model->atom_count);
    ZEROS(trial->centre_sums, 3 * molecules->count);
    ZEROS(trial->positions, self->model->atom_count);
    FILL(self->launch.trial, trial, 1);
    free(molecule_of);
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
    self->shape.group_batches = (int32_t)count;
    FILL(self->launch.group_batches, batches, count);
    FILL(self->launch.thread_atoms, atoms, count * MOVE_THREADS);
    FILL(self->launch.shapes, model->shapes, model->shape_count);
    free(batches);
    free(atoms);
}

static void upload_sites(cuda_simulation *self)
{
    const md_model *model = self->model;
    uint8_t *is_site = host_array(self, (size_t)model->atom_count, sizeof *is_site);
    for (int32_t i = 0; is_site && i < model->site_count; i++)
        is_site[model->sites[i].atom] = true;
    FILL(self->launch.is_site, is_site, model->site_count ? model->atom_count : 0);
    FILL(self->launch.sites, model->sites, model->site_count);
    FILL(self->launch.site_parents, model->site_parents, model->site_parent_count);
    FILL(self->launch.site_weights, model->site_weights, model->site_weight_count);
    free(is_site);
    self->shape.site_levels = model->site_level_count;
    for (int32_t level = 1; level <= model->site_level_count; level++)
        self->shape.level_starts[level] = model->level_starts[level];
}

void cbr_md_upload_model(cuda_simulation *self)
{
    char old_launch[sizeof self->launch];
    memcpy(old_launch, &self->launch, sizeof old_launch);
    step_shape old_shape = self->shape;
    self->shape = (step_shape){0};
    cbr_md_wait(self);
    if (self->model->nonbonded)
        upload_nonbonded(self, self->model->nonbonded);
    cbr_md_choose_charge_scale(self);
    upload_sites(self);
    cbr_md_upload_terms(self);
    upload_groups(self);
    cbr_md_upload_customs(self);
    if (self->model->uses_box)
        upload_molecules(self);
    self->has_model = is_ok(&self->base);
    self->generation += memcmp(old_launch, (const char *)&self->launch, sizeof old_launch) != 0 ||
                        memcmp(&old_shape, &self->shape, sizeof old_shape) != 0;
}
