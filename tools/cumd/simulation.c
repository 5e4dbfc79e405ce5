#include "cumd/simulation.h"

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
