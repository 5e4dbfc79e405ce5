/* The state, on its way between the application and the backend. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/common/groups.h"
#include "providers/md/common/motion.h"

#include <stdlib.h>
#include <string.h>

#define MAX_STEP ((int64_t)1 << 62)

static cubridge_status check_state(const md_engine *self, const cubridge_md_state *state,
                                   error_sink errors)
{
    if (!state->positions)
        return REFUSE(errors, "give the positions", "the state's positions are NULL");
    if (state->step < 0 || state->step > MAX_STEP)
        return REFUSE(errors, "count steps from 0", "the state's step is %lld",
                      (long long)state->step);
    if (!(state->volume_step >= 0 && isfinite(state->volume_step)) || state->volume_accepted < 0 ||
        state->volume_accepted > state->volume_trials)
        return REFUSE(errors, "set all three to 0, or to what cubridge_md_get_state() gave",
                      "the barostat's volume step is %g, with %d of %d trials accepted",
                      state->volume_step, state->volume_accepted, state->volume_trials);
    cubridge_status status = cbr_md_check_vectors(self, "position", state->positions, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_check_vectors(self, "velocity", state->velocities, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_check_vectors(self, "anchor", state->anchors, errors);
    return status;
}

static md_frame frame_of(const cubridge_md_state *state)
{
    return (md_frame){.step = state->step,
                      .positions = (vec3 *)state->positions,
                      .velocities = (vec3 *)state->velocities,
                      .anchors = (vec3 *)state->anchors};
}

static cubridge_status load(md_engine *self, const md_frame *frame, error_sink errors)
{
    cubridge_status status = cbr_md_backend.load(self->backend, frame, errors);
    self->has_state = status == CUBRIDGE_OK;
    return status;
}

cubridge_status cbr_md_set_state(void *simulation, const cubridge_md_state *state,
                                 cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    md_frame frame = frame_of(state);
    cubridge_status status = check_state(self, state, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_check_box(self, (const double *)state->box, &frame.box, errors);
    if (status != CUBRIDGE_OK)
        return status;

    self->step = state->step;
    self->box = frame.box;
    memcpy(self->box_rows, state->box, sizeof self->box_rows);
    self->barostat =
        (md_barostat){state->volume_step, state->volume_trials, state->volume_accepted};
    cbr_md_warn_if_split(self, frame.positions, errors);
    return load(self, &frame, errors);
}

cubridge_status cbr_md_get_state(void *simulation, cubridge_md_state *state,
                                 cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    cubridge_status status = cbr_md_require_state(self, errors);
    if (status != CUBRIDGE_OK)
        return status;
    state->step = self->step;
    memcpy(state->box, self->box_rows, sizeof state->box);
    state->volume_step = self->barostat.volume_step;
    state->volume_trials = self->barostat.trials;
    state->volume_accepted = self->barostat.accepted;
    md_frame frame = frame_of(state);
    return cbr_md_backend.store(self->backend, &frame, errors);
}

void cbr_md_project_on_constraints(const md_model *model, const md_shape *shapes,
                                   const vec3 *positions, vec3 *vectors)
{
    for (const md_group *group = model->groups; group < model->groups + model->group_count;
         group++) {
        const md_shape *shape = &shapes[group->shape];
        vec3 places[MD_MAX_GROUP_ATOMS] = {{0}};
        vec3 own[MD_MAX_GROUP_ATOMS] = {{0}};
        gather_group(group, shape->size, positions, places);
        gather_group(group, shape->size, vectors, own);
        constrain_velocities(shape, shape->kind, shape->size, places, own);
        scatter_group(group, shape->size, own, vectors);
    }
}

static void draw(const md_model *model, double temperature, uint64_t seed, const md_frame *frame)
{
    for (int32_t atom = 0; atom < model->atom_count; atom++) {
        double mass = model->masses[atom];
        double spread = mass > 0 ? sqrt(CUBRIDGE_MD_BOLTZMANN * temperature / mass) : 0;
        frame->velocities[atom] =
            normal_vector(random_bits(seed, MD_FOR_VELOCITIES, frame->step, atom), (float)spread);
    }
    cbr_md_project_on_constraints(model, model->shapes, frame->positions, frame->velocities);
}

cubridge_status cbr_md_draw_velocities(void *simulation, double temperature, uint64_t seed,
                                       cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    if (!(temperature >= 0 && temperature <= MD_MAX_TEMPERATURE))
        return REFUSE(errors, "give it in kelvin", "the temperature is %g", temperature);
    vec3 *vectors = NULL;
    cubridge_status status = cbr_md_require_state(self, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_make_vectors(self, 3, &vectors, errors);
    if (status != CUBRIDGE_OK)
        return status;

    size_t atoms = (size_t)self->model.atom_count;
    md_frame frame = {.step = self->step,
                      .box = self->box,
                      .positions = vectors,
                      .velocities = vectors + atoms,
                      .anchors = vectors + 2 * atoms};
    status = cbr_md_backend.store(self->backend, &frame, errors);
    if (status == CUBRIDGE_OK) {
        draw(&self->model, temperature, seed, &frame);
        status = cbr_md_check_vectors(self, "drawn velocity", (double *)frame.velocities, errors);
    }
    if (status == CUBRIDGE_OK)
        status = load(self, &frame, errors);
    free(vectors);
    return status;
}
