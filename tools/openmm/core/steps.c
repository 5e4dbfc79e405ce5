/* Joins the integrator with the System's barostat and thermostat, and queues steps. */
#include "tools/openmm/core/internal.h"

#include <math.h>

/* To the provider, a barostat's temperature of 0 means the thermostat's. */
#define COLDEST 1e-30

omm_clock *omm_clock_of(omm_simulation *self)
{
    return &self->clock;
}

static bool same_integrator(const omm_integrator *a, const omm_integrator *b)
{
    return a->kind == b->kind && a->time_step == b->time_step && a->temperature == b->temperature &&
           a->friction == b->friction && a->constraint_tolerance == b->constraint_tolerance;
}

static cubridge_md_dynamics dynamics_of(const omm_simulation *self, const omm_integrator *given)
{
    cubridge_md_dynamics dynamics = self->system.dynamics;
    for (int32_t i = 0; i < self->system.md.parameter_count; i++) {
        const openmm_control *control = openmm_find_control(self->parameters[i].name);
        if (control)
            *(double *)((char *)&dynamics + control->offset) = self->values[i];
    }
    if (!self->system.has_thermostat) {
        dynamics.temperature = given->temperature;
        dynamics.collision_frequency = 0;
    }
    dynamics.size = sizeof dynamics;
    dynamics.integrator = given->kind;
    dynamics.time_step = given->time_step;
    dynamics.friction = given->friction;
    dynamics.constraint_tolerance = fmin(fmax(given->constraint_tolerance, 1e-14), 1e-2);
    dynamics.barostat_temperature = fmax(dynamics.barostat_temperature, COLDEST);
    dynamics.seed = self->settings.seed;

    /* A Context that only evaluates often has a step of 0. Its velocities are then not behind. */
    if (given->time_step == 0) {
        dynamics.integrator = CUBRIDGE_MD_LANGEVIN_MIDDLE;
        dynamics.time_step = 1;
    }
    return dynamics;
}

bool omm_set_integrator(omm_simulation *self, const omm_integrator *integrator)
{
    if (self->dynamics_are_set && same_integrator(&self->integrator, integrator))
        return true;
    cubridge_md_dynamics dynamics = dynamics_of(self, integrator);
    if (integrator->kind != CUBRIDGE_MD_VERLET && dynamics.temperature != integrator->temperature)
        return omm_fail(self,
                        "AndersenThermostat is not supported at %g K beside an integrator at %g K",
                        dynamics.temperature, integrator->temperature);
    if (!omm_flush(self) ||
        !omm_check(self, cubridge_md_set_dynamics(&self->md, &dynamics, self->report)))
        return false;
    self->integrator = *integrator;
    self->dynamics_are_set = true;
    return true;
}

/* This counts from the next omm_set_integrator(), which first takes the steps that wait. */
void omm_set_barostat(omm_simulation *self, int32_t interval, const uint32_t *modes)
{
    cubridge_md_dynamics *dynamics = &self->system.dynamics;
    if (interval != dynamics->barostat_interval || (modes && *modes != dynamics->barostat_modes))
        self->dynamics_are_set = false;
    dynamics->barostat_interval = interval;
    dynamics->barostat_modes = modes ? *modes : dynamics->barostat_modes;
}

bool omm_check_groups(omm_simulation *self, uint32_t groups)
{
    uint32_t left_out = self->used_groups & ~groups;
    return !left_out ||
           omm_fail(self, "an integrator that leaves out force group %d is not supported",
                    __builtin_ctz(left_out));
}

/* A batch is long enough to hide a call's cost, and short enough for Ctrl-C to be heard. The
 * largest is a whole number of the GPU's graphs. */
static int64_t batch_of(const omm_simulation *self)
{
    const int64_t largest = 1008, atom_steps = omm_provider(self)->cuda_major ? 200000000 : 200000;
    int64_t steps = atom_steps / self->system.md.atom_count;
    return steps < largest ? steps : largest;
}

bool omm_queue_step(omm_simulation *self, const omm_integrator *integrator)
{
    if (integrator->time_step == 0)
        return omm_fail(self, "a step cannot be taken with a step size of 0");
    if (!omm_check_groups(self, integrator->groups) || !omm_set_integrator(self, integrator) ||
        (!self->waiting && !omm_prepare(self)))
        return false;
    self->clock.step++;
    self->clock.time += integrator->time_step;
    return ++self->waiting < batch_of(self) || omm_flush(self);
}
