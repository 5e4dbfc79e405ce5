/* A GPU's side of the md capability. */
#include "providers/md/common/bonded.h"
#include "providers/md/common/motion.h"
#include "providers/md/cuda/simulation.h"

#include <stdlib.h>

static cubridge_status end_call(cuda_simulation *self)
{
    cbr_md_wait(self);
    if (!is_ok(&self->base))
        cbr_md_drain(self);
    return cbr_end_call(&self->base);
}

static void destroy(void *state)
{
    cuda_simulation *self = state;
    if (cbr_begin_call(&self->base, NULL)) {
        cbr_md_close_resources(self);
        cbr_end_last_call(&self->base, self->module);
    }
    free(self->energies);
    free((void *)self->list_parameters);
    cbr_free_object(&self->base);
}

static cubridge_status create(void *session, const md_model *model, void **state, error_sink errors)
{
    cuda_simulation *self = *state = cbr_new_object(session, sizeof *self, errors);
    if (!self)
        return CUBRIDGE_OUT_OF_MEMORY;
    self->model = model;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    cbr_md_open_resources(self);
    cbr_md_make_arrays(self);
    cbr_md_upload_model(self);
    return end_call(self);
}

static cubridge_status read_model(void *state, error_sink errors)
{
    cuda_simulation *self = state;
    self->has_model = false;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    cbr_md_upload_model(self);
    return end_call(self);
}

static void refresh_atoms(cuda_simulation *self, const md_change *change)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    md_launch launch = self->launch;
    size_t count = (size_t)(launch.count = change->count),
           first = (size_t)(launch.first = change->first);
    cbr_md_copy(self, (float *)launch.charges + first, nonbonded->charges + first,
                count * sizeof(float));
    cbr_md_copy(self, (md_lj_params *)launch.lj + first, nonbonded->lj + first,
                count * sizeof *launch.lj);
    cbr_md_queue(self, ID_md_refresh_slots, MAIN_BRANCH, count, &launch);
    cbr_md_choose_charge_scale(self);
}

static void refresh_terms(cuda_simulation *self, const md_change *change)
{
    const md_model *model = self->model;
    bool is_custom = change->kind == CHANGED_CUSTOM_TERMS;
    int32_t list = change->list;
    size_t width = (size_t)(is_custom ? model->custom_lists[list].parameter_count
                                      : term_parameters(model->term_lists[list].kind));
    const double *from =
        is_custom ? model->custom_lists[list].parameters : model->term_lists[list].parameters;
    double *to = self->list_parameters[is_custom ? model->term_list_count + list : list];
    size_t first = (size_t)change->first * width;
    if (change->count)
        cbr_md_copy(self, to + first, from + first, (size_t)change->count * width * sizeof *to);
}

/* This does not wait. The driver has read the host's arrays when a copy returns, and whatever comes
 * later follows in the same stream. */
static cubridge_status refresh(void *state, const md_change *changes, int32_t count,
                               error_sink errors)
{
    cuda_simulation *self = state;
    bool had_model = self->has_model;
    self->has_model = false;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    for (const md_change *change = changes; had_model && change < changes + count; change++) {
        if (change->kind == CHANGED_UNIFORMS)
            cbr_md_copy(self, self->uniforms, self->model->uniforms,
                        (size_t)self->model->uniform_count * sizeof(double));
        else
            (change->kind == CHANGED_ATOMS ? refresh_atoms : refresh_terms)(self, change);
    }
    self->has_model = had_model && is_ok(&self->base);
    return is_ok(&self->base) ? cbr_end_call(&self->base) : end_call(self);
}

static cubridge_status check_device_array(void *state, const char *name, const void *array,
                                          error_sink errors)
{
    cuda_simulation *self = state;
    if (!array)
        return CUBRIDGE_OK;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    self->base.status = cbr_check_reachable(self->base.session, name, array, errors);
    return cbr_end_call(&self->base);
}

/* The cells of a periodic box that the atoms fill follow from the box, which saves a kernel. */
static void set_box(cuda_simulation *self, const md_box *box)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    if (nonbonded) {
        md_cells cells = cells_in_box(box, self->model->atom_count, nonbonded->cutoff, LIST_BUFFER);
        cbr_md_let_gpu_choose_cells(self,
                                    !nonbonded->periodic || is_coarse(&cells, nonbonded->cutoff));
        cbr_md_copy(self, &self->launch.space->table, &self->table, sizeof self->table);
    }
    cbr_md_copy(self, &self->launch.space->box, box, sizeof *box);
    cbr_md_queue(self, ID_md_derive_space, MAIN_BRANCH, 1, &self->launch);
}

static void set_step(cuda_simulation *self, int64_t step, const vec3 *velocities)
{
    md_progress progress = {.step = step, .next_step = step, .searches = self->progress.searches};
    if (velocities)
        total_momentum(self->model->masses, velocities, self->model->atom_count,
                       progress.momentum[step & 1]);
    self->progress = progress;
    cbr_md_copy(self, self->launch.progress, &progress, sizeof progress);
    copy_vectors(self, self->launch.velocities, velocities);
}

/* One kernel adds to each of these, and a later one zeroes it. A failed call may stop between. */
static void start_afresh(cuda_simulation *self)
{
    if (!self->has_model)
        cbr_md_upload_model(self);
    cbr_md_zero_array(self, self->launch.list.cell_counts);
    cbr_md_zero_array(self, self->launch.mesh.charges);
    cbr_md_zero_array(self, self->launch.partial_energies);
    cbr_md_zero_array(self, self->trial.centre_sums);
}

static void set_positions(cuda_simulation *self, const vec3 *positions, cubridge_memory memory)
{
    md_launch launch = self->launch;
    launch.work = memory == CUBRIDGE_DEVICE ? (vec3 *)positions : launch.positions;
    if (memory == CUBRIDGE_HOST)
        copy_vectors(self, launch.positions, positions);
    cbr_md_queue(self, ID_md_set_positions, MAIN_BRANCH, (size_t)launch.atom_count, &launch);
}

static cubridge_status load(void *state, const md_frame *frame, error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    start_afresh(self);
    set_box(self, &frame->box);
    set_step(self, frame->step, frame->velocities);
    cbr_md_clear_alarms(self);
    if (frame->anchors) {
        copy_vectors(self, self->launch.positions, frame->anchors);
        cbr_md_search_now(self);
    }
    set_positions(self, frame->positions, CUBRIDGE_HOST);
    cbr_md_queue_sites(self, self->launch);
    cbr_md_sort_into_tiles(self);
    if (!frame->anchors)
        cbr_md_search_now(self);
    return end_call(self);
}

static cubridge_status store(void *state, const md_frame *frame, error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    copy_vectors(self, frame->positions, self->launch.positions);
    copy_vectors(self, frame->velocities, self->launch.velocities);
    copy_vectors(self, frame->anchors, self->launch.anchors);
    return end_call(self);
}

static void take_request(cuda_simulation *self, const md_request *request)
{
    if (request->memory == CUBRIDGE_DEVICE) {
        MD_DRIVER(self, cuEventRecord, self->events[MAIN_BRANCH], request->stream);
        MD_DRIVER(self, cuStreamWaitEvent, self->streams[MAIN_BRANCH], self->events[MAIN_BRANCH],
                  0);
    }
    cbr_md_clear_alarms(self);
    if (request->starts_anew) {
        start_afresh(self);
        set_step(self, 0, NULL);
    }
    if (request->box)
        set_box(self, request->box);
    if (request->positions)
        set_positions(self, request->positions, request->memory);
    cbr_md_queue_sites(self, self->launch);
    if (request->positions || request->box)
        cbr_md_sort_into_tiles(self);
    if (request->box)
        cbr_md_search_now(self);
}

static void queue_evaluation(cuda_simulation *self, const md_request *request)
{
    size_t segments = FIRST_TERM_SEGMENT + (size_t)summed_energy_count(self->model);
    md_launch launch = self->launch;
    launch.with_energy = request->sums != NULL;
    launch.saturate = request->saturate;
    launch.skipped_groups = request->skipped_groups;
    if (self->model->nonbonded)
        launch.law = law_without(self->model->nonbonded, request->skipped_groups);
    if (!needs_mesh(self->model, request->skipped_groups))
        launch.mesh.forces = NULL;
    launch.work =
        request->forces && request->memory == CUBRIDGE_HOST ? self->staged_forces : request->forces;
    cbr_md_queue_forces(self, launch, false);
    cbr_md_queue(self, ID_md_collect_forces, MAIN_BRANCH, (size_t)launch.atom_count, &launch);
    if (launch.with_energy) {
        launch.work = self->staged_energies;
        cbr_md_queue(self, ID_md_sum_energies, MAIN_BRANCH, segments * REDUCE_THREADS, &launch);
        cbr_md_copy(self, self->energies, launch.work, segments * sizeof(double));
    }
}

static cubridge_status evaluate(void *state, const md_request *request, md_fault *fault,
                                error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    take_request(self, request);
    do
        queue_evaluation(self, request);
    while (cbr_md_must_resume(self));
    *fault = cbr_md_last_fault(self);
    if (fault->kind != MD_NO_FAULT)
        cbr_md_clear_alarms(self);
    if (request->memory == CUBRIDGE_HOST)
        copy_vectors(self, request->forces, self->staged_forces);

    md_sums *sums = request->sums;
    if (sums) {
        *sums = (md_sums){.lennard_jones = self->energies[LENNARD_JONES_SEGMENT],
                          .coulomb = self->energies[COULOMB_SEGMENT],
                          .mesh = self->energies[MESH_SEGMENT],
                          .terms = sums->terms};
        for (int32_t i = 0; i < summed_energy_count(self->model); i++)
            sums->terms[i] = self->energies[FIRST_TERM_SEGMENT + i];
    }
    return end_call(self);
}

static cubridge_status advance(void *state, const md_run *run, md_fault *fault, error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    cbr_md_advance(self, run, fault);
    return end_call(self);
}

static void describe(const void *state, cubridge_md_facts *facts)
{
    const cuda_simulation *self = state;
    facts->memory_bytes = self->base.bytes;
    facts->searches = self->progress.searches;
    facts->list_growths = self->list_growths;
    facts->graph_builds = self->graph_builds;
}

const md_backend cbr_md_backend = {
    .check_device_array = check_device_array,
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
