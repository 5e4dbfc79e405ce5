/* Cuts the lists of bonded terms into batches, and finds the runs in each. */
#include "providers/md/common/bonded.h"
#include "providers/md/cuda/upload.h"

_Static_assert(CUBRIDGE_MD_MAX_ATOMS <= 1 << REF_ATOM_BITS, "a reference holds an atom");
_Static_assert(BATCH_REFS <= 1 << (32 - REF_ATOM_BITS), "and a rank");

/* All lists share these arrays, which are filled on the host for their twins on the device. */
typedef struct batching {
    md_batch *batches;
    uint32_t *refs;
    uint8_t *run_ends;
    size_t batch_count, ref_count, parameter_count; /* so far */
} batching;

static int32_t batch_terms(const md_term_list *list)
{
    return smaller(WARP_SIZE, BATCH_REFS / term_atoms(list->kind));
}

/* The terms that a step leaves out have batches of their own. */
static size_t moving_batches(const md_term_list *list)
{
    return divide_up((size_t)list->moving_count, (size_t)batch_terms(list));
}

static size_t all_batches(const md_term_list *list)
{
    return moving_batches(list) +
           divide_up((size_t)(list->count - list->moving_count), (size_t)batch_terms(list));
}

static int compare_keys(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Gives each reference its rank, and returns the number of runs. */
static uint8_t find_runs(uint32_t *refs, uint32_t count, uint8_t *run_ends)
{
    uint32_t keys[BATCH_REFS];
    for (uint32_t i = 0; i < count; i++)
        keys[i] = refs[i] * BATCH_REFS + i;
    qsort(keys, count, sizeof *keys, compare_keys);
    uint8_t runs = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        refs[keys[rank] % BATCH_REFS] |= rank << REF_ATOM_BITS;
        if (rank + 1 == count || keys[rank + 1] / BATCH_REFS != keys[rank] / BATCH_REFS)
            run_ends[runs++] = (uint8_t)(rank + 1);
    }
    return runs;
}

static void add_batches(const cuda_simulation *self, batching *all, const md_term_list *list,
                        size_t first, size_t end)
{
    size_t width = (size_t)term_atoms(list->kind);
    while (first < end) {
        size_t count = (size_t)smaller(batch_terms(list), (int32_t)(end - first));
        uint32_t *refs = all->refs + all->ref_count;
        for (size_t i = 0; i < count * width; i++)
            refs[i % width * count + i / width] = (uint32_t)list->atoms[first * width + i];
        all->batches[all->batch_count++] = (md_batch){
            .refs = self->refs + all->ref_count,
            .run_ends = self->run_ends + all->ref_count,
            .parameters = self->term_parameters + all->parameter_count,
            .kind = (uint8_t)list->kind,
            .periodic = list->periodic != 0,
            .group = (uint8_t)list->booking.group,
            .count = (uint8_t)count,
            .runs = find_runs(refs, (uint32_t)(count * width), all->run_ends + all->ref_count),
        };
        all->ref_count += count * width;
        all->parameter_count += count * (size_t)term_parameters(list->kind);
        first += count;
    }
}

static void add_list(cuda_simulation *self, batching *all, int32_t index)
{
    const md_term_list *list = &self->model->term_lists[index];
    self->list_parameters[index] =
        list->count ? self->term_parameters + all->parameter_count : NULL;
    cbr_md_copy(self, self->list_parameters[index], list->parameters,
                (size_t)list->count * (size_t)term_parameters(list->kind) * sizeof(double));
    add_batches(self, all, list, 0, (size_t)list->moving_count);
    /* Only the last list has terms that a step leaves out. */
    self->shape.moving_batches = (int32_t)all->batch_count;
    add_batches(self, all, list, (size_t)list->moving_count, (size_t)list->count);
}

static void upload_batches(cuda_simulation *self)
{
    const md_term_list *lists = self->model->term_lists;
    size_t refs = 0;
    size_t parameters = 0;
    for (int32_t i = 0; i < self->model->term_list_count; i++) {
        self->shape.batches += (int32_t)all_batches(&lists[i]);
        refs += (size_t)lists[i].count * (size_t)term_atoms(lists[i].kind);
        parameters += (size_t)lists[i].count * (size_t)term_parameters(lists[i].kind);
    }
    batching all = {0};
    all.batches = host_array(self, (size_t)self->shape.batches, sizeof *all.batches);
    all.refs = host_array(self, refs, sizeof *all.refs);
    all.run_ends = host_array(self, refs, sizeof *all.run_ends);
    ZEROS(self->refs, refs);
    ZEROS(self->run_ends, refs);
    ZEROS(self->term_parameters, parameters);
    if (all.batches && all.refs && all.run_ends && is_ok(&self->base))
        for (int32_t i = 0; i < self->model->term_list_count; i++)
            add_list(self, &all, i);
    cbr_md_copy(self, self->refs, all.refs, refs * sizeof *all.refs);
    cbr_md_copy(self, self->run_ends, all.run_ends, refs);
    FILL(self->launch.batches, all.batches, self->shape.batches);
    free(all.batches);
    free(all.refs);
    free(all.run_ends);
}

/* A list has a partial energy for each batch, and a pair force for each cluster's first atom. */
static size_t partial_energies_of(const md_model *model, int32_t index)
{
    int32_t custom = index - model->term_list_count;
    if (custom < 0)
        return all_batches(&model->term_lists[index]);
    return custom < model->custom_list_count ? custom_batches_of(&model->custom_lists[custom])
                                             : (size_t)model->atom_count;
}

static void upload_segments(cuda_simulation *self)
{
    const md_model *model = self->model;
    md_launch *launch = &self->launch;
    size_t segments = FIRST_TERM_SEGMENT + (size_t)summed_energy_count(model);
    free(self->energies);
    self->energies = host_array(self, segments, sizeof *self->energies);
    int32_t *starts = host_array(self, segments + 1, sizeof *starts);
    if (!starts)
        return;
    starts[COULOMB_SEGMENT] = model->nonbonded ? model->atom_count : 0;
    starts[MESH_SEGMENT] = 2 * starts[COULOMB_SEGMENT];
    starts[FIRST_TERM_SEGMENT] = starts[MESH_SEGMENT] +
                                 (int32_t)divide_up(spectrum_entries(&launch->mesh), WARP_SIZE) +
                                 launch->mesh.line_jobs * TILE_WARPS;
    size_t total = (size_t)starts[FIRST_TERM_SEGMENT];
    for (int32_t i = 0; i < summed_energy_count(model); i++)
        starts[FIRST_TERM_SEGMENT + i + 1] = (int32_t)(total += partial_energies_of(model, i));
    if (total > INT32_MAX)
        self->base.status =
            cbr_fail_to_allocate(self->base.errors, total * sizeof(double), CUBRIDGE_DEVICE);
    FILL(launch->segment_starts, starts, segments + 1);
    ZEROS(launch->partial_energies, total);
    ZEROS(self->staged_energies, segments);
    free(starts);
}

void cbr_md_upload_terms(cuda_simulation *self)
{
    const md_model *model = self->model;
    free((void *)self->list_parameters);
    self->list_parameters = host_array(self, (size_t)summed_energy_count(model), sizeof(double *));
    upload_batches(self);
    upload_segments(self);
    FILL(self->launch.maps, model->maps, model->map_count);
    FILL(self->launch.map_coefficients, model->map_coefficients, model->map_coefficient_count);
}
