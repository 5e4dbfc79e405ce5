#include "tools/cumd/simulation/simulation.h"

#include "loader/base/text.h"
#include "tools/cumd/simulation/water_box.h"

#include <string.h>

bool simulation_from_options(cli_call *call, simulation *self)
{
    if (!cli_number(call, "water", 1, MAX_WATER_CELLS, &self->water_cells))
        return false;
    if (call->operands.count != (self->water_cells ? 0 : 2)) {
        cli_bad_usage(call, "give either SYSTEM.xml and STATE.xml, or --water N");
        return false;
    }
    if (!self->water_cells) {
        self->system_path = call->operands.items[0];
        self->state_path = call->operands.items[1];
    }
    return parameters_from_options(call, &self->overrides);
}

static bool borrow_inputs(cli_call *call, simulation *self)
{
    CBR_FOR_EACH (const provenance_entry, entry, self->source->provenance)
        if (!cbr_equal(entry->key, SET_KEY))
            provenance_set(&call->arena, &self->provenance, entry->key, entry->value);
    return openmm_vary(&self->source->inputs, &self->overrides, &self->inputs) ||
           cli_fail("out of memory");
}

static bool read_inputs(cli_call *call, simulation *self)
{
    if (self->source)
        return borrow_inputs(call, self);
    if (self->water_cells) {
        provenance_set(&call->arena, &self->provenance, "water",
                       cbr_format(&call->arena, "%d", self->water_cells));
        const char *problem = water_box_make(self->water_cells, &self->inputs);
        return !problem || cli_fail("--water %d: %s", self->water_cells, problem);
    }
    const char *fault =
        openmm_read(self->system_path, self->state_path, &self->overrides, &self->inputs);
    if (fault)
        return cli_fail("%s", fault);
    provenance_set(&call->arena, &self->provenance, "system_sha256", self->inputs.system_hash);
    provenance_set(&call->arena, &self->provenance, "state_sha256", self->inputs.state_hash);
    return true;
}

bool simulation_read(cli_call *call, simulation *self)
{
    if (!read_inputs(call, self))
        return false;
    if (self->overrides.count)
        provenance_set(&call->arena, &self->provenance, SET_KEY,
                       parameters_text(&call->arena, &self->overrides));
    return true;
}

bool simulation_use_fast_pme(cli_call *call, simulation *self)
{
    cubridge_md_system *system = &self->inputs.system.md;
    if (!system->nonbonded || system->nonbonded->method != CUBRIDGE_MD_PME) {
        cli_say("warning: --fast-pme does nothing, since the System has no PME");
        return true;
    }
    cubridge_md_nonbonded *copy = cbr_alloc(&call->arena, 1, sizeof *copy);
    if (!copy)
        return cli_fail("out of memory");
    *copy = *system->nonbonded;
    copy->flags |= CUBRIDGE_MD_FAST_PME;
    system->nonbonded = copy;
    provenance_set(&call->arena, &self->provenance, "pme", "fast");
    return true;
}

cubridge_status simulation_create_md(const provider *opened, const openmm_system *system,
                                     cubridge_md *md)
{
    cubridge_status status = cubridge_md_create(opened->context, &system->md, md, opened->report);
    if (status == CUBRIDGE_OK && system->md.parameter_count)
        status = cubridge_md_set_parameters(md, system->values, opened->report);
    return status;
}

bool simulation_create(cli_call *call, simulation *self)
{
    const openmm_system *system = &self->inputs.system;
    uint32_t version = cubridge_md_version_for(&system->md);
    if (!(self->source ? provider_borrow(&self->source->opened, &self->opened)
                       : provider_open(call, CUBRIDGE_MD, version, &self->opened)))
        return false;
    cubridge_status status = simulation_create_md(&self->opened, system, &self->md);
    /* This comes before the report is cleared, which holds the versions of the libraries just
     * bound. */
    if (status == CUBRIDGE_OK)
        provenance_of_provider(&call->arena, &self->provenance, &self->opened);
    return provider_succeeded(&self->opened, status);
}

bool simulation_make_whole(simulation *self)
{
    openmm_state *state = &self->inputs.state;
    int32_t moved = 0;
    cubridge_status status = cubridge_md_make_whole(&self->md, state->box[0], state->positions,
                                                    &moved, self->opened.report);
    if (status == CUBRIDGE_CAPABILITY_MISSING) {
        cubridge_report_clear(self->opened.report);
        cli_say("warning: this provider is too old to look for molecules split across the box");
        return true;
    }
    if (moved)
        cli_say("note: the State has molecules split across the box; to make them whole, %d "
                "atom%s moved by box vectors",
                moved, moved == 1 ? " was" : "s were");
    return provider_succeeded(&self->opened, status);
}

void simulation_check_velocities(const simulation *self, double temperature, const char *remedy)
{
    /* Velocities in angstroms, or none at all, are off by far more than a stage of heating. */
    const double factor = 10;
    const cubridge_md_system *system = &self->inputs.system.md;
    const double *v = self->inputs.state.velocities;
    double twice_kinetic = 0, freedom = -(double)system->constraint_count;
    for (int32_t atom = 0; v && atom < system->atom_count; atom++, v += 3) {
        twice_kinetic += system->masses[atom] * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
        freedom += system->masses[atom] > 0 ? 3 : 0;
    }
    double found = freedom > 0 ? twice_kinetic / (freedom * CUBRIDGE_MD_BOLTZMANN) : temperature;
    if (temperature > 0 && (found < temperature / factor || found > temperature * factor))
        cli_say("warning: the State's velocities are those of %.3g K, and not of %g K; %s", found,
                temperature, remedy);
}

void simulation_close(simulation *self)
{
    cubridge_md_destroy(&self->md);
    provider_close(&self->opened);
    openmm_free(&self->inputs);
    *self = (simulation){0};
}

cubridge_md_state simulation_first_state(const simulation *self)
{
    const openmm_state *read = &self->inputs.state;
    cubridge_md_state state = {
        .size = sizeof state,
        .step = read->step,
        .positions = read->positions,
        .velocities = read->velocities,
    };
    memcpy(state.box, read->box, sizeof state.box);
    return state;
}
