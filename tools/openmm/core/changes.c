/* Global parameters, and new parameters for a force.
 *
 * A law between all pairs is many times faster on the tuned kernels, which need its global
 * parameters to be fixed; CHARMM's force switch is often written with some. But a script may change
 * any. So those that make a law tuned are fixed at their present values, and a change to one has
 * the System read again. Which they are follows from the System alone, so no bit depends on the
 * past. */
#include "tools/openmm/core/internal.h"

#include "tools/formats/openmm/live.h"

#include <string.h>

const cbr_list *omm_parameters(const omm_simulation *self)
{
    return &self->system.parameters;
}

static bool is_in_a_law_of_all_pairs(const openmm_system *system, const char *name)
{
    CBR_FOR_EACH (const openmm_force, force, system->forces) {
        const cubridge_md_custom *custom =
            force->custom < 0 ? NULL : system->md.customs[force->custom];
        if (custom && custom->kind == CUBRIDGE_MD_CUSTOM_NONBONDED && !custom->set_count &&
            openmm_find_parameter(&force->parameters, name))
            return true;
    }
    return false;
}

/* The dispersion correction needs the default of such a parameter, so it cannot be fixed. */
static bool has_offsets(const cubridge_md_system *md, int32_t parameter)
{
    for (int32_t i = 0; i < md->offset_count; i++)
        if (md->offsets[i].parameter == parameter)
            return true;
    return false;
}

static bool fix_candidates(omm_simulation *self, bool fixed)
{
    const openmm_system *system = &self->system;
    bool any = false;
    for (int32_t i = 0; i < system->md.parameter_count; i++) {
        cubridge_md_parameter *parameter = &self->parameters[i];
        parameter->fixed = fixed && is_in_a_law_of_all_pairs(system, parameter->name) &&
                           !has_offsets(&system->md, i);
        any |= parameter->fixed;
    }
    return any;
}

static bool update(omm_simulation *self, const cubridge_md_system *system, cubridge_md_part part,
                   int32_t index)
{
    return omm_check(self, cubridge_md_update(&self->md, system, part, index, self->report));
}

bool omm_create_md(omm_simulation *self)
{
    cubridge_md_system *md = &self->system.md;
    for (size_t i = 0; i < self->system.parameters.count; i++) {
        const openmm_parameter *read = self->system.parameters.items[i];
        self->parameters[i] = (cubridge_md_parameter){.name = read->name, .value = read->value};
        self->values[i] = read->value;
    }
    md->parameter_count = (int32_t)self->system.parameters.count;
    md->parameters = self->parameters;
    if (!omm_check(self, cubridge_md_create(self->context, md, &self->md, self->report)))
        return false;
    if (!fix_candidates(self, true))
        return true;

    cubridge_md_facts loose = {.size = sizeof loose}, fixed = {.size = sizeof fixed};
    if (!omm_describe(self, &loose) || !update(self, md, CUBRIDGE_MD_WHOLE_SYSTEM, 0) ||
        !omm_describe(self, &fixed))
        return false;
    if (fixed.tuned_customs > loose.tuned_customs)
        return true;
    fix_candidates(self, false);
    return update(self, md, CUBRIDGE_MD_WHOLE_SYSTEM, 0);
}

/* Returns whether any has changed. */
static bool move_fixed(omm_simulation *self, const double *values)
{
    bool any = false;
    for (int32_t i = 0; i < self->system.md.parameter_count; i++) {
        cubridge_md_parameter *parameter = &self->parameters[i];
        any |= parameter->fixed && parameter->value != values[i];
        parameter->value = parameter->fixed ? values[i] : parameter->value;
    }
    return any;
}

bool omm_set_parameters(omm_simulation *self, const double *values)
{
    size_t bytes = self->system.parameters.count * sizeof *values;
    if (!bytes || memcmp(self->values, values, bytes) == 0)
        return true;
    if (!omm_flush(self))
        return false;
    if (move_fixed(self, values) && !update(self, &self->system.md, CUBRIDGE_MD_WHOLE_SYSTEM, 0)) {
        move_fixed(self, self->values);
        return false;
    }
    for (int32_t i = 0; i < self->system.md.parameter_count; i++)
        self->values[i] = self->parameters[i].fixed ? values[i] : self->values[i];
    if (!omm_check(self, cubridge_md_set_parameters(&self->md, values, self->report)))
        return false;
    memcpy(self->values, values, bytes);
    self->dynamics_are_set = false; /* Some are a barostat's or a thermostat's. */
    return true;
}

static bool pass_on(omm_simulation *self, const openmm_force *force, const cubridge_md_system *md)
{
    if (force->is_nonbonded || force->map_count ||
        (force->custom >= 0 && md->customs[force->custom]->function_count))
        return update(self, md, CUBRIDGE_MD_WHOLE_SYSTEM, 0);
    if (force->custom >= 0)
        return update(self, md, CUBRIDGE_MD_ONE_CUSTOM, force->custom);
    return update(self, md, CUBRIDGE_MD_ONE_TERM_LIST, force->first_term_list);
}

bool omm_update_force(omm_simulation *self, size_t index, xml_file *force)
{
    if (!omm_flush(self))
        return false;
    openmm_system updated = self->system;
    const char *fault = openmm_update_live(force, index, &updated);
    if (fault)
        return omm_fail(self, "%s", fault);
    if (!pass_on(self, updated.forces.items[index], &updated.md))
        return false;
    self->system = updated;
    self->parameters = (cubridge_md_parameter *)updated.md.parameters; /* It may be a copy. */
    cbr_arena_free(&self->updates[index]);
    self->updates[index] = *force->results;
    *force->results = (cbr_arena){0};
    return true;
}
