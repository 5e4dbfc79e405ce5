/* The CPU's side of the md capability. */
#include "providers/md/cpu/simulation.h"

enum { ATOMS_PER_WORKER = 256 };

#define KERNELS_FOR(id, isa, ...)                        \
    [id] = {.list_row = cbr_list_row_32_##isa,           \
            .add_row = cbr_add_row_32_##isa,             \
            .move_groups = cbr_move_groups_32_##isa,     \
            .place_on_grid = cbr_place_on_grid_32_##isa, \
            .spread = cbr_spread_32_##isa,               \
            .gather = cbr_gather_32_##isa,               \
            .transform = cbr_transform_32_##isa},
static const md_kernels kernels[ISA_COUNT] = {EACH_ISA(KERNELS_FOR, )};

static void destroy(void *state)
{
    cpu_simulation *self = state;
    cbr_pool_destroy(self->pool);
    cbr_release_all(&self->base);
    cbr_free_object(&self->base);
}

static cubridge_status create(void *session, const md_model *model, void **state, error_sink errors)
{
    cpu_simulation *self = *state = cbr_new_object(session, sizeof *self, errors);
    if (!self)
        return CUBRIDGE_OUT_OF_MEMORY;
    self->model = model;
    self->kernels = kernels[self->base.session->isa];
    self->workers =
        larger(1, smaller(errors.host->info->threads, model->atom_count / ATOMS_PER_WORKER));
    self->pool = cbr_pool_for(&self->base, self->workers);

    vec3 **arrays[] = {&self->positions, &self->velocities, &self->anchors, &self->saved_positions};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = zeroed_array(self, (size_t)model->atom_count, sizeof(vec3));
    self->caches = zeroed_array(self, (size_t)self->workers, sizeof *self->caches);
    cbr_md_prepare_forces(self);
    if (model->nonbonded)
        cbr_md_prepare_list(self);
    if (has_mesh(model))
        cbr_md_prepare_mesh(self);
    return self->base.status;
}

static cpu_simulation *for_call(void *state, error_sink errors)
{
    reset_status(state, errors.report);
    return state;
}

static cubridge_status read_model(void *state, error_sink errors)
{
    cpu_simulation *self = for_call(state, errors);
    cbr_md_prepare_forces(self);
    return self->base.status;
}

/* All but the slots are read from the model itself. */
static cubridge_status refresh(void *state, const md_change *changes, int32_t count,
                               error_sink errors)
{
    (void)errors;
    for (const md_change *change = changes; change < changes + count; change++)
        for (int32_t i = 0; change->kind == CHANGED_ATOMS && i < change->count; i++)
            cbr_md_refresh_slot(state, change->first + i);
    return CUBRIDGE_OK;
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
    cpu_simulation *self = for_call(state, errors);
    if (!self->is_prepared)
        cbr_md_prepare_forces(self);
    self->step = frame->step;
    self->box = frame->box;
    copy_vectors(self, self->velocities, frame->velocities);
    if (frame->anchors) {
        copy_vectors(self, self->positions, frame->anchors);
        cbr_md_search(self);
    }
    copy_vectors(self, self->positions, frame->positions);
    cbr_md_place_sites(self);
    if (!frame->anchors)
        cbr_md_search(self);
    return self->base.status;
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
    cpu_simulation *self = for_call(state, errors);
    self->fault = 0;
    self->in_step = false;
    self->saturate = request->saturate;
    self->skipped_groups = request->skipped_groups;
    if (!self->is_prepared)
        cbr_md_prepare_forces(self);
    if (request->starts_anew) {
        self->step = 0;
        copy_vectors(self, self->velocities, NULL);
    }
    if (request->box)
        self->box = *request->box;
    if (request->positions)
        copy_vectors(self, self->positions, request->positions);
    cbr_md_place_sites(self);
    if (request->box)
        cbr_md_search(self);
    if (is_ok(&self->base))
        cbr_md_forces(self, request->sums);

    *fault = fault_of(self->fault, self->step);
    for (int32_t atom = 0; self->fault && atom < self->model->atom_count; atom++)
        self->forces[atom] = vec3_of(NAN, NAN, NAN);
    copy_vectors(self, request->forces, self->forces);
    return self->base.status;
}

static void take_step(cpu_simulation *self, const md_run *run)
{
    self->in_step = true;
    cbr_md_forces(self, NULL);
    if (is_ok(&self->base) && !self->fault)
        cbr_md_move(self, &run->motion);
    if (!is_ok(&self->base) || self->fault)
        return;
    self->step++;
    if (run->barostat && self->step % run->barostat->interval == 0)
        cbr_md_try_volume(self, run->barostat);
}

static cubridge_status advance(void *state, const md_run *run, md_fault *fault, error_sink errors)
{
    cpu_simulation *self = for_call(state, errors);
    self->fault = 0;
    self->saturate = false;
    self->skipped_groups = 0;
    self->allowance = run->allowance;
    for (int64_t left = run->steps; left > 0 && !self->fault && is_ok(&self->base); left--)
        take_step(self, run);
    self->allowance = 0;
    *run->box = self->box;
    *fault = fault_of(self->fault, self->step);
    return self->base.status;
}

static void describe(const void *state, cubridge_md_facts *facts)
{
    const cpu_simulation *self = state;
    facts->memory_bytes = self->base.bytes;
    facts->searches = self->searches;
    facts->list_growths = self->list_growths;
}

const md_backend cbr_md_backend = {
    .create = create,
    .destroy = destroy,
    .read_model = read_model,
    .refresh = refresh,
    .load = load,
    .store = store,
    .evaluate = evaluate,
    .advance = advance,
    .describe = describe,
};
