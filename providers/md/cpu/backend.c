/* The CPU's side of the md capability. */
#include "providers/md/cpu/simulation.h"

#include <stdlib.h>
#include <string.h>

enum { ATOMS_PER_WORKER = 256 };

#define KERNELS_FOR(isa)                                                    \
    {                                                                       \
        cbr_list_row_32_##isa, cbr_add_row_32_##isa, cbr_transform_32_##isa \
    }

static const md_kernels kernels[ISA_COUNT] = {
    [ISA_BASELINE] = KERNELS_FOR(baseline),
#ifdef __x86_64__
    [ISA_AVX2] = KERNELS_FOR(avx2),
    [ISA_AVX512] = KERNELS_FOR(avx512),
#endif
};

static void destroy(void *state)
{
    cpu_simulation *self = state;
    cbr_pool_destroy(self->pool);
    cbr_md_disown_all(self);
    free(self);
}

static cubridge_status create(void *session, const md_model *model, void **state, error_sink errors)
{
    cpu_simulation *self = *state = calloc(1, sizeof *self);
    if (!self)
        return cbr_fail_to_allocate(errors, sizeof *self, CUBRIDGE_HOST);
    self->session = session;
    self->model = model;
    self->kernels = kernels[self->session->isa];
    self->workers =
        larger(1, smaller(errors.host->info->threads, model->atom_count / ATOMS_PER_WORKER));
    self->pool = cbr_pool_create(self->workers);
    if (!self->pool)
        return cbr_fail(errors, CUBRIDGE_OUT_OF_MEMORY, "free some memory, or use fewer threads",
                        "could not allocate a pool of %d threads", self->workers);

    cubridge_status status = CUBRIDGE_OK;
    vec3 **arrays[] = {&self->positions, &self->velocities, &self->anchors, &self->saved_positions};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        *arrays[i] = cbr_md_own(self, (size_t)model->atom_count, sizeof(vec3), &status, errors);
    cbr_md_prepare_forces(self, &status, errors);
    if (model->nonbonded)
        cbr_md_prepare_list(self, &status, errors);
    if (has_mesh(model))
        cbr_md_prepare_mesh(self, &status, errors);
    return status;
}

/* Copies nothing to NULL, and zeros from it. */
static void copy_vectors(const cpu_simulation *self, vec3 *to, const vec3 *from)
{
    size_t bytes = (size_t)self->model->atom_count * sizeof *to;
    if (to && from)
        memcpy(to, from, bytes);
    else if (to)
        memset(to, 0, bytes);
}

static cubridge_status load(void *state, const md_frame *frame, error_sink errors)
{
    cpu_simulation *self = state;
    self->step = frame->step;
    self->box = frame->box;
    copy_vectors(self, self->velocities, frame->velocities);
    cubridge_status status = CUBRIDGE_OK;
    if (frame->anchors) {
        copy_vectors(self, self->positions, frame->anchors);
        status = cbr_md_search(self, errors);
    }
    copy_vectors(self, self->positions, frame->positions);
    cbr_md_place_sites(self);
    return frame->anchors ? status : cbr_md_search(self, errors);
}

static cubridge_status store(void *state, const md_frame *frame, error_sink errors)
{
    (void)errors;
    const cpu_simulation *self = state;
    copy_vectors(self, frame->positions, self->positions);
    copy_vectors(self, frame->velocities, self->velocities);
    copy_vectors(self, frame->anchors, self->anchors);
    return CUBRIDGE_OK;
}

static cubridge_status evaluate(void *state, const md_request *request, md_fault *fault,
                                error_sink errors)
{
    cpu_simulation *self = state;
    self->fault = 0;
    self->in_step = false;
    self->saturate = request->saturate;
    if (request->starts_anew) {
        self->step = 0;
        copy_vectors(self, self->velocities, NULL);
    }
    if (request->box)
        self->box = *request->box;
    if (request->positions)
        copy_vectors(self, self->positions, request->positions);
    cbr_md_place_sites(self);
    cubridge_status status = request->box ? cbr_md_search(self, errors) : CUBRIDGE_OK;
    if (status == CUBRIDGE_OK)
        status = cbr_md_forces(self, request->sums, errors);

    *fault = fault_of(self->fault, self->step);
    for (int32_t atom = 0; self->fault && atom < self->model->atom_count; atom++)
        self->forces[atom] = vec3_of(NAN, NAN, NAN);
    copy_vectors(self, request->forces, self->forces);
    return status;
}

static cubridge_status advance(void *state, const md_motion *motion, int64_t steps, bool use_graph,
                               md_fault *fault, error_sink errors)
{
    (void)use_graph;
    cpu_simulation *self = state;
    self->fault = 0;
    self->in_step = true;
    self->saturate = false;
    for (; steps > 0 && !self->fault; steps--) {
        cubridge_status status = cbr_md_forces(self, NULL, errors);
        if (status != CUBRIDGE_OK)
            return status;
        if (!self->fault)
            cbr_md_move(self, motion);
        self->step += !self->fault;
    }
    *fault = fault_of(self->fault, self->step);
    return CUBRIDGE_OK;
}

static cubridge_status rescale(void *state, double factor, const md_box *box, error_sink errors)
{
    cpu_simulation *self = state;
    copy_vectors(self, self->saved_positions, self->positions);
    self->box = *box;
    cbr_md_scale_molecules(self, factor);
    cbr_md_place_sites(self);
    return cbr_md_search(self, errors);
}

static cubridge_status undo_rescale(void *state, const md_box *box, error_sink errors)
{
    cpu_simulation *self = state;
    copy_vectors(self, self->positions, self->saved_positions);
    self->box = *box;
    return cbr_md_search(self, errors);
}

static void describe(const void *state, cubridge_md_facts *facts)
{
    const cpu_simulation *self = state;
    facts->memory_bytes = self->bytes;
    facts->searches = self->searches;
    facts->list_growths = self->list_growths;
}

const md_backend cbr_md_backend = {
    .create = create,
    .destroy = destroy,
    .load = load,
    .store = store,
    .evaluate = evaluate,
    .advance = advance,
    .rescale = rescale,
    .undo_rescale = undo_rescale,
    .describe = describe,
};
