/* A simulation's life, and the facts about it. */
#include "providers/md/common/engine/engine.h"

#include <stdlib.h>
#include <string.h>

void cbr_md_destroy(void *simulation)
{
    md_engine *self = simulation;
    if (self->backend)
        cbr_md_backend.destroy(self->backend);
    cbr_md_free_model(&self->model);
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
    return cbr_md_backend.create(session, &self->model, &self->backend, errors);
}

cubridge_status cbr_md_create(void *session, const cubridge_md_system *system, void **simulation,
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
        cbr_md_destroy(self);
    return status;
}

void cbr_md_describe(const md_engine *self, cubridge_md_facts *facts)
{
    const md_model *model = &self->model;
    bool held_still = self->dynamics.centre_of_mass_interval && model->degrees_of_freedom >= 3;
    *facts = (cubridge_md_facts){
        .size = sizeof *facts,
        .molecules = model->molecules.count,
        .degrees_of_freedom = model->degrees_of_freedom - (held_still ? 3 : 0),
        .step = self->step,
        .tuned_customs = model->tuned_count,
    };
    if (has_mesh(model)) {
        facts->ewald_alpha = model->nonbonded->alpha;
        memcpy(facts->pme_grid, model->nonbonded->grid, sizeof facts->pme_grid);
    }
    cbr_md_backend.describe(self->backend, facts);
}
