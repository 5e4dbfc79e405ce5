/* A simulation's life, and the capability's table. */
#include "providers/md/common/engine/engine.h"

#include <stdlib.h>
#include <string.h>

static void destroy(void *simulation)
{
    md_engine *self = simulation;
    if (self->backend)
        cbr_md_backend.destroy(self->backend);
    cbr_md_free_model(&self->model);
    free(self->term_energies);
    free(self);
}

static cubridge_status start(md_engine *self, void *session, const cubridge_md_system *system,
                             error_sink errors)
{
    cubridge_status status = cbr_md_build_model(system, &self->model, errors);
    if (status != CUBRIDGE_OK)
        return status;
    self->box = self->model.box;
    memcpy(self->box_rows, system->box, sizeof self->box_rows);
    size_t bytes = ((size_t)self->model.term_list_count + 1) * sizeof *self->term_energies;
    self->term_energies = malloc(bytes);
    if (!self->term_energies)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
    return cbr_md_backend.create(session, &self->model, &self->backend, errors);
}

static cubridge_status create(void *session, const cubridge_md_system *system, void **simulation,
                              cubridge_report *report)
{
    error_sink errors = {cbr_session_host(session), report};
    md_engine *self = calloc(1, sizeof *self);
    if (!self)
        return cbr_fail_to_allocate(errors, sizeof *self, CUBRIDGE_HOST);
    self->host = errors.host;
    cubridge_status status = start(self, session, system, errors);
    if (status == CUBRIDGE_OK)
        *simulation = self;
    else
        destroy(self);
    return status;
}

static cubridge_status describe(void *simulation, cubridge_md_facts *facts, cubridge_report *report)
{
    const md_engine *self = simulation;
    const md_model *model = &self->model;
    if (!facts || !CUBRIDGE_HAS_FIELD(cubridge_md_facts, facts, graph_builds))
        return REFUSE(errors_of(self, report), "pass facts with .size = sizeof facts",
                      "the facts are NULL, or their size is not set");
    bool held_still = self->dynamics.centre_of_mass_interval && model->degrees_of_freedom >= 3;
    *facts = (cubridge_md_facts){
        .size = facts->size,
        .molecules = model->molecules.count,
        .degrees_of_freedom = model->degrees_of_freedom - (held_still ? 3 : 0),
        .step = self->step,
    };
    if (has_mesh(model)) {
        facts->ewald_alpha = model->nonbonded->alpha;
        memcpy(facts->pme_grid, model->nonbonded->grid, sizeof facts->pme_grid);
    }
    cbr_md_backend.describe(self->backend, facts);
    return CUBRIDGE_OK;
}

const cubridge_md_table cbr_md_table = {
    .size = sizeof cbr_md_table,
    .create = create,
    .destroy = destroy,
    .set_state = cbr_md_set_state,
    .get_state = cbr_md_get_state,
    .set_dynamics = cbr_md_set_dynamics,
    .evaluate = cbr_md_evaluate,
    .step = cbr_md_step,
    .measure = cbr_md_measure,
    .minimise = cbr_md_minimise,
    .draw_velocities = cbr_md_draw_velocities,
    .describe = describe,
};
