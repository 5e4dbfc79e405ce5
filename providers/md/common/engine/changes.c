/* Changes to a simulation that has been created. */
#include "providers/md/common/engine/engine.h"

#include <stdlib.h>
#include <string.h>

static cubridge_status refresh(md_engine *self, const md_change *changes, int32_t count,
                               error_sink errors)
{
    cubridge_status status =
        count ? cbr_md_backend.refresh(self->backend, changes, count, errors) : CUBRIDGE_OK;
    self->has_state &= status == CUBRIDGE_OK;
    return status;
}

cubridge_status cbr_md_set_parameters(md_engine *self, const double *values, error_sink errors)
{
    md_model *model = &self->model;
    if (!values && model->globals.count)
        return REFUSE(errors, "give a value for each global parameter", "the values are NULL");
    cubridge_status status = cbr_md_check_globals(model, values, errors);
    if (status != CUBRIDGE_OK || !model->globals.count)
        return status;
    cbr_md_set_globals(model, values);
    return refresh(self, model->globals.changes, model->globals.change_count, errors);
}

static cubridge_status constrain(md_engine *self, uint32_t what, md_frame *frame, error_sink errors)
{
    const md_model *model = &self->model;
    int32_t atom = what & CUBRIDGE_MD_POSITIONS
                       ? cbr_md_restore_constraints(model, model->shapes, frame->positions)
                       : NO_ATOM;
    if (atom != NO_ATOM)
        return cbr_md_explain_fault(&(md_fault){MD_BAD_CONSTRAINT, atom, self->step}, errors);
    if (what & CUBRIDGE_MD_VELOCITIES)
        cbr_md_project_on_constraints(model, model->shapes, frame->positions, frame->velocities);
    cubridge_status status =
        cbr_md_check_vectors(self, "constrained velocity", (double *)frame->velocities, errors);
    return status == CUBRIDGE_OK ? cbr_md_load_frame(self, frame, errors) : status;
}

cubridge_status cbr_md_constrain(md_engine *self, uint32_t what, error_sink errors)
{
    if (what & ~(CUBRIDGE_MD_POSITIONS | CUBRIDGE_MD_VELOCITIES))
        return REFUSE(errors, "give CUBRIDGE_MD_POSITIONS, CUBRIDGE_MD_VELOCITIES or both",
                      "the flags %#x are unknown", what);
    md_frame frame;
    cubridge_status status = cbr_md_fetch_frame(self, &frame, errors);
    if (status == CUBRIDGE_OK)
        status = constrain(self, what, &frame, errors);
    free(frame.positions);
    return status;
}

/* A backend's state, lists and grids are made for these. */
static const char *what_differs(const md_model *old, const md_model *model)
{
    const md_nonbonded *before = old->nonbonded, *now = model->nonbonded;
    if (model->atom_count != old->atom_count)
        return "the number of atoms";
    if (model->globals.count != old->globals.count)
        return "the number of global parameters";
    for (int32_t i = 0; i < old->globals.count; i++)
        if (strcmp(model->globals.given[i].name, old->globals.given[i].name) != 0)
            return "the names or the order of the global parameters";
    if (model->uses_box != old->uses_box)
        return "whether anything is periodic";
    if (!before != !now || model->periodic_cutoff != old->periodic_cutoff ||
        (now && (now->method != before->method || now->cutoff != before->cutoff)))
        return "the nonbonded method or the cutoff";
    if (now && now->law.is_prolate != before->law.is_prolate)
        return "whether PME is in the fast mode";
    if (now &&
        (now->alpha != before->alpha || memcmp(now->grid, before->grid, sizeof now->grid) != 0))
        return "PME's alpha, or its grid, which follows from the system's box";
    return NULL;
}

static cubridge_status build_successor(const md_model *old, const cubridge_md_system *system,
                                       md_model *model, error_sink errors)
{
    cubridge_status status = cbr_md_build_model(system, model, errors);
    if (status != CUBRIDGE_OK)
        return status;
    const char *changed = what_differs(old, model);
    if (changed)
        return REFUSE(errors, "create a new simulation, and give it this one's state",
                      "an update cannot change %s", changed);
    double values[MD_MAX_GLOBALS];
    for (int32_t i = 0; i < model->globals.count; i++)
        values[i] = (model->globals.given[i].fixed ? model : old)->globals.values[i];
    status = cbr_md_check_globals(model, values, errors);
    if (status == CUBRIDGE_OK)
        cbr_md_set_globals(model, values);
    return status;
}

static cubridge_status replace_model(md_engine *self, const cubridge_md_system *system,
                                     error_sink errors)
{
    md_model other;
    md_frame frame = {0};
    cubridge_status status = build_successor(&self->model, system, &other, errors);
    if (status == CUBRIDGE_OK && self->has_state)
        status = cbr_md_fetch_frame(self, &frame, errors);
    if (status == CUBRIDGE_OK) {
        md_model old = self->model;
        self->model = other;
        other = old;
        self->has_state = false;
        status = cbr_md_backend.read_model(self->backend, errors);
    }
    if (status == CUBRIDGE_OK && frame.positions)
        status = cbr_md_load_frame(self, &frame, errors);
    free(frame.positions);
    cbr_md_free_model(&other);
    return status;
}

cubridge_status cbr_md_update(md_engine *self, const cubridge_md_system *system,
                              cubridge_md_part part, int32_t index, error_sink errors)
{
    if ((unsigned)part > CUBRIDGE_MD_ONE_CUSTOM)
        return REFUSE(errors, "give a cubridge_md_part", "the part is %d", (int)part);
    md_change change = {.count = -1};
    cubridge_status status =
        part == CUBRIDGE_MD_WHOLE_SYSTEM
            ? CUBRIDGE_OK
            : cbr_md_read_again(&self->model, system, part, index, &change, errors);
    if (status != CUBRIDGE_OK)
        return status;
    return change.count < 0 ? replace_model(self, system, errors)
                            : refresh(self, &change, 1, errors);
}
