/* A GPU's side of the md capability. */
#include "providers/md/common/motion.h"
#include "providers/md/cuda/simulation.h"

#include <stdlib.h>

/* After an alarm the queued steps do nothing, so this only bounds the time that is wasted. */
enum { STEPS_BETWEEN_CHECKS = 1008 };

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
    cbr_md_upload_model(self);
    return end_call(self);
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

static void copy_vectors(cuda_simulation *self, vec3 *to, const vec3 *from)
{
    cbr_md_copy(self, to, from, (size_t)self->model->atom_count * sizeof *to);
}

/* The cells of a periodic box that the atoms fill follow from the box, which saves a kernel. */
static void set_cells(cuda_simulation *self, md_space *space)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    space->cutoff = nonbonded->cutoff;
    space->table = self->table;
    if (nonbonded->periodic)
        space->cells = space->full_cells =
            cells_in_box(&space->box, self->model->atom_count, nonbonded->cutoff, LIST_BUFFER);
    bool gpu_chooses = !nonbonded->periodic || is_coarse(&space->cells, nonbonded->cutoff);
    self->generation += gpu_chooses != self->gpu_chooses_cells;
    self->gpu_chooses_cells = gpu_chooses;
}

static void set_box(cuda_simulation *self, const md_box *box)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    md_space space = {*box};
    if (has_mesh(self->model))
        space.lattice = lattice_of(box, nonbonded->alpha);
    if (nonbonded)
        set_cells(self, &space);
    for (int code = 0; code < IMAGE_CODES; code++) {
        vec3 shift = image_shift(&space.cells.box, code);
        space.images[code] = (md_image){.shift = fixed3_of(&space.cells, shift),
                                        .x = (float)shift.x,
                                        .y = (float)shift.y,
                                        .z = (float)shift.z};
    }
    cbr_md_copy(self, self->launch.space, &space, sizeof space);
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

static void clear_alarms(cuda_simulation *self)
{
    cbr_md_copy(self, &self->launch.progress->alarms, NULL, sizeof(md_alarms));
}

/* A step leaves the sums of atoms that do not move, and an alarm leaves all. */
static void clear_sums(cuda_simulation *self)
{
    cbr_md_zero_array(self, self->launch.term_sums);
}

/* One kernel adds to each of these, and a later one zeroes it. A failed call may stop between. */
static void clear_leftovers(cuda_simulation *self)
{
    cbr_md_zero_array(self, self->launch.list.cell_counts);
    cbr_md_zero_array(self, self->launch.mesh.charges);
    cbr_md_zero_array(self, self->launch.partial_energies);
}

static void call_for_search(cuda_simulation *self, bool wanted)
{
    int32_t *flag = &self->launch.progress->must_search;
    DRIVER(self, cuMemsetD8Async, as_address(flag), wanted, sizeof *flag,
           self->streams[MAIN_BRANCH]);
}

static void grow_table(cuda_simulation *self)
{
    int32_t columns = grown_column_count(&self->base, self->model->atom_count, self->table.size);
    cbr_md_make_columns(self, columns, self->launch.list.row_capacity);
    cbr_md_copy(self, &self->launch.space->table, &self->table, sizeof self->table);
}

/* Waits for the queued work. If the list did not fit, it makes room for the work that did not get
 * done, and returns true. */
static bool must_resume(cuda_simulation *self)
{
    const md_alarms *alarms = &self->progress.alarms;
    cbr_md_copy(self, &self->progress, self->launch.progress, sizeof self->progress);
    cbr_md_wait(self);
    if (!is_ok(&self->base) || !alarms->needed_row)
        return false;
    if (alarms->needed_row == TABLE_IS_FULL)
        grow_table(self);
    else
        cbr_md_make_rows(self, grown_row_capacity(alarms->needed_row));
    self->list_growths++;
    clear_alarms(self);
    clear_sums(self);
    call_for_search(self, true);
    self->progress.alarms = (md_alarms){0};
    return is_ok(&self->base);
}

static md_fault last_fault(const cuda_simulation *self)
{
    const md_alarms *alarms = &self->progress.alarms;
    return fault_of(alarms->motion_fault ? alarms->motion_fault : alarms->force_fault,
                    self->progress.step);
}

static void search_now(cuda_simulation *self)
{
    if (!self->model->nonbonded) {
        copy_vectors(self, self->launch.anchors, self->launch.positions);
        return;
    }
    call_for_search(self, true);
    do
        cbr_md_queue_search(self);
    while (must_resume(self));
    /* A position that is out of range holds the search back, and it stays due. */
    call_for_search(self, self->progress.alarms.motion_fault != 0);
}

static void set_positions(cuda_simulation *self, const vec3 *positions, cubridge_memory memory)
{
    md_launch launch = self->launch;
    launch.input = memory == CUBRIDGE_DEVICE ? positions : launch.positions;
    if (memory == CUBRIDGE_HOST)
        copy_vectors(self, launch.positions, positions);
    cbr_md_queue(self, ID_md_set_positions, MAIN_BRANCH, (size_t)launch.atom_count, &launch);
}

static cubridge_status load(void *state, const md_frame *frame, error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    set_box(self, &frame->box);
    set_step(self, frame->step, frame->velocities);
    clear_sums(self);
    clear_leftovers(self);
    if (frame->anchors) {
        copy_vectors(self, self->launch.positions, frame->anchors);
        search_now(self);
    }
    set_positions(self, frame->positions, CUBRIDGE_HOST);
    cbr_md_queue_sites(self);
    cbr_md_sort_into_tiles(self);
    if (!frame->anchors)
        search_now(self);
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
    clear_alarms(self);
    clear_sums(self);
    if (request->starts_anew) {
        set_step(self, 0, NULL);
        clear_leftovers(self);
    }
    if (request->box)
        set_box(self, request->box);
    if (request->positions)
        set_positions(self, request->positions, request->memory);
    cbr_md_queue_sites(self);
    if (request->positions || request->box)
        cbr_md_sort_into_tiles(self);
    if (request->box)
        search_now(self);
}

static void queue_evaluation(cuda_simulation *self, const md_request *request)
{
    size_t segments = FIRST_TERM_SEGMENT + (size_t)self->model->term_list_count;
    md_launch launch = self->launch;
    launch.with_energy = request->sums != NULL;
    launch.saturate = request->saturate;
    launch.output =
        request->forces && request->memory == CUBRIDGE_HOST ? self->staged_forces : request->forces;
    cbr_md_queue_forces(self, launch, false);
    cbr_md_queue(self, ID_md_collect_forces, MAIN_BRANCH, (size_t)launch.atom_count, &launch);
    if (launch.with_energy) {
        cbr_md_queue(self, ID_md_sum_energies, MAIN_BRANCH, segments * REDUCE_THREADS, &launch);
        cbr_md_copy(self, self->energies, launch.energies, segments * sizeof(double));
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
    while (must_resume(self));
    *fault = last_fault(self);
    if (fault->kind != MD_NO_FAULT)
        clear_alarms(self);
    if (request->memory == CUBRIDGE_HOST)
        copy_vectors(self, request->forces, self->staged_forces);

    md_sums *sums = request->sums;
    if (sums) {
        *sums = (md_sums){.lennard_jones = self->energies[LENNARD_JONES_SEGMENT],
                          .coulomb = self->energies[COULOMB_SEGMENT],
                          .mesh = self->energies[MESH_SEGMENT],
                          .terms = sums->terms};
        for (int32_t i = 0; i < self->model->term_list_count; i++)
            sums->terms[i] = self->energies[FIRST_TERM_SEGMENT + i];
    }
    return end_call(self);
}

static cubridge_status advance(void *state, const md_motion *motion, int64_t steps, bool use_graph,
                               md_fault *fault, error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    cbr_md_copy(self, self->launch.motion, motion, sizeof *motion);
    for (int64_t last = self->progress.next_step + steps;
         is_ok(&self->base) && self->progress.next_step < last && fault->kind == MD_NO_FAULT;) {
        int64_t count = last - self->progress.next_step;
        count = count < STEPS_BETWEEN_CHECKS ? count : STEPS_BETWEEN_CHECKS;
        if (use_graph)
            cbr_md_replay_steps(self, count);
        for (int64_t i = 0; !use_graph && i < count; i++) {
            cbr_md_sort_if_due(self, 1);
            cbr_md_queue_step(self);
        }
        if (!must_resume(self))
            *fault = last_fault(self);
    }
    return end_call(self);
}

static cubridge_status rescale(void *state, double factor, const md_box *box, error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    md_launch launch = self->launch;
    launch.input = self->saved_positions;
    launch.factor = factor;
    copy_vectors(self, self->saved_positions, launch.positions);
    set_box(self, box);
    cbr_md_queue(self, ID_md_scale_molecules, MAIN_BRANCH,
                 (size_t)launch.molecules.count * WARP_SIZE, &launch);
    cbr_md_queue_sites(self);
    search_now(self);
    return end_call(self);
}

static cubridge_status undo_rescale(void *state, const md_box *box, error_sink errors)
{
    cuda_simulation *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    copy_vectors(self, self->launch.positions, self->saved_positions);
    set_box(self, box);
    search_now(self);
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
    .load = load,
    .store = store,
    .evaluate = evaluate,
    .advance = advance,
    .rescale = rescale,
    .undo_rescale = undo_rescale,
    .describe = describe,
};
