#include "tools/cumd/simulation/simulation.h"

#include <string.h>

bool simulation_read(cli_call *call, const char *system_path, const char *state_path,
                     simulation *self)
{
    const char *fault = openmm_read(system_path, state_path, &self->inputs);
    if (fault)
        return cli_fail("%s", fault);
    provenance_set(&call->arena, &self->provenance, "system_sha256", self->inputs.system_hash);
    provenance_set(&call->arena, &self->provenance, "state_sha256", self->inputs.state_hash);
    return true;
}

bool simulation_hasten_pme(cli_call *call, simulation *self)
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

bool simulation_create(cli_call *call, simulation *self)
{
    if (!provider_open(call, CUBRIDGE_MD, CUBRIDGE_MD_VERSION, &self->opened))
        return false;
    cubridge_status status = cubridge_md_create(self->opened.context, &self->inputs.system.md,
                                                &self->md, self->opened.report);
    /* Before the report is cleared, since it holds the versions of the libraries just bound. */
    if (status == CUBRIDGE_OK)
        provenance_of_provider(&call->arena, &self->provenance, &self->opened);
    return provider_succeeded(&self->opened, status);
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
