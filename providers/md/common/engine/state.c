/* The state, on its way between the application and the backend. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/common/motion.h"

#include <stdlib.h>
#include <string.h>

#define MAX_STEP ((int64_t)1 << 62)

static void records_of(const cubridge_md_state *state, cubridge_md_volume_record *records)
{
    memcpy(records, state->axis_records, sizeof state->axis_records);
    records[ISOTROPIC_RECORD] = (cubridge_md_volume_record){.step = state->volume_step,
                                                            .trials = state->volume_trials,
                                                            .accepted = state->volume_accepted};
}

static cubridge_status check_state(const md_engine *self, const cubridge_md_state *state,
                                   error_sink errors)
{
    if (!state->positions)
        return REFUSE(errors, "give the positions", "the state's positions are NULL");
    if (state->step < 0 || state->step > MAX_STEP)
        return REFUSE(errors, "count steps from 0", "the state's step is %lld",
                      (long long)state->step);
    cubridge_md_volume_record records[VOLUME_RECORDS];
    records_of(state, records);
    for (const cubridge_md_volume_record *each = records; each < records + VOLUME_RECORDS; each++)
        if (!(each->step >= 0 && isfinite(each->step)) || each->accepted < 0 ||
            each->accepted > each->trials)
            return REFUSE(errors, "set all three to 0, or to what cubridge_md_get_state() gave",
                          "the barostat's volume step is %g, with %d of %d trials accepted",
                          each->step, each->accepted, each->trials);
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

cubridge_status cbr_md_set_state(void *simulation, const cubridge_md_state *state,
                                 cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    md_frame frame = frame_of(state);
    cubridge_status status = check_state(self, state, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_check_box(self, (const double *)state->box, &frame.box, errors);
    if (status == CUBRIDGE_OK && state->parameters)
        status = cbr_md_set_parameters(self, state->parameters, errors);
    if (status != CUBRIDGE_OK)
        return status;

    self->step = state->step;
    self->box = frame.box;
    memcpy(self->box_rows, state->box, sizeof self->box_rows);
    records_of(state, self->volume_records);
    cbr_md_warn_if_split(self, frame.positions, errors);
    return cbr_md_load_frame(self, &frame, errors);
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
    state->volume_step = self->volume_records[ISOTROPIC_RECORD].step;
    state->volume_trials = self->volume_records[ISOTROPIC_RECORD].trials;
    state->volume_accepted = self->volume_records[ISOTROPIC_RECORD].accepted;
    memcpy(state->axis_records, self->volume_records, sizeof state->axis_records);
    for (int32_t i = 0; state->parameters && i < self->model.globals.count; i++)
        state->parameters[i] = self->model.globals.values[i];
    md_frame frame = frame_of(state);
    return cbr_md_backend.store(self->backend, &frame, errors);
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
    md_frame frame;
    cubridge_status status = cbr_md_fetch_frame(self, &frame, errors);
    if (status == CUBRIDGE_OK) {
        draw(&self->model, temperature, seed, &frame);
        status = cbr_md_check_vectors(self, "drawn velocity", (double *)frame.velocities, errors);
    }
    if (status == CUBRIDGE_OK)
        status = cbr_md_load_frame(self, &frame, errors);
    free(frame.positions);
    return status;
}
