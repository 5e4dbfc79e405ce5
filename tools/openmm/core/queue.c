/* Brings the provider, or the host's copy of the state, up to date. */
#include "tools/openmm/core/internal.h"

#include <inttypes.h>
#include <math.h>

/* OpenMM's own platforms are left with NaN too, and new positions are enough to go on from. */
void omm_note_loss(omm_simulation *self)
{
    cubridge_md_state numbers = {.size = sizeof numbers};
    if (cubridge_md_get_state(&self->md, &numbers, NULL) == CUBRIDGE_OK)
        return;
    cubridge_md_state *state = &self->state;
    for (size_t i = 0; i < omm_vector_bytes(self) / sizeof(double); i++) {
        state->positions[i] = state->anchors[i] = NAN;
        state->velocities[i] = 0;
    }
    self->host_is_stale = false;
    self->provider_is_stale = true;
}

/* The clock has run ahead of the step that failed. */
static bool wind_back(omm_simulation *self)
{
    cubridge_md_facts facts = {.size = sizeof facts, .step = self->state.step};
    cubridge_md_describe(&self->md, &facts, NULL);
    int64_t untaken = self->state.step - facts.step;
    self->state.step = facts.step;
    self->clock.step -= untaken;
    self->clock.time -= (double)untaken * self->integrator.time_step;
    omm_note_loss(self);
    if (self->clock.step != facts.step)
        omm_fail(self, "%s\nThat is step %" PRId64 " by the Context's own count.", self->error,
                 self->clock.step);
    return false;
}

bool omm_flush(omm_simulation *self)
{
    int64_t steps = self->waiting;
    if (!steps)
        return true;
    self->waiting = 0;
    self->state.step += steps;
    self->host_is_stale = true;
    return omm_check(self, cubridge_md_step(&self->md, steps, self->report)) || wind_back(self);
}

void omm_settle(omm_simulation *self)
{
    if (omm_flush(self))
        return;
    omm_fail(self, "warning: steps had failed before the state was set: %s\n", self->error);
    self->settings.warn(self->error);
}

bool omm_prepare(omm_simulation *self)
{
    if (!self->provider_is_stale)
        return omm_flush(self);
    if (!omm_check(self, cubridge_md_set_state(&self->md, &self->state, self->report)))
        return false;
    self->provider_is_stale = false;
    self->host_is_stale = self->system.md.site_count > 0; /* The provider has placed them. */
    return true;
}

bool omm_fetch(omm_simulation *self)
{
    if (!omm_flush(self))
        return false;
    if (self->host_is_stale &&
        !omm_check(self, cubridge_md_get_state(&self->md, &self->state, self->report)))
        return false;
    self->host_is_stale = false;
    return true;
}
