/* Taking steps. Every schedule follows from the step's number. */
#include "providers/md/common/engine/engine.h"

static double tolerance_of(const cubridge_md_dynamics *given)
{
    return given->constraint_tolerance == 0 ? 1e-8 : given->constraint_tolerance;
}

static cubridge_status check_ranges(const cubridge_md_dynamics *given, error_sink errors)
{
    const struct {
        const char *name;
        double value, least, most;
    } numbers[] = {
        {"integrator", given->integrator, CUBRIDGE_MD_VERLET, CUBRIDGE_MD_LANGEVIN_MIDDLE},
        {"flags", given->flags, 0, CUBRIDGE_MD_NO_GRAPH},
        {"time_step", given->time_step, 1e-9, 1},
        {"temperature", given->temperature, 0, MD_MAX_TEMPERATURE},
        {"friction", given->friction, 0, 1e9},
        {"pressure", given->pressure, -1e9, 1e9},
        {"constraint_tolerance", tolerance_of(given), 1e-14, 1e-2},
        {"barostat_interval", given->barostat_interval, 0, INT32_MAX},
        {"centre_of_mass_interval", given->centre_of_mass_interval, 0, INT32_MAX},
        {"barostat", given->barostat, CUBRIDGE_MD_ISOTROPIC, CUBRIDGE_MD_MEMBRANE},
        {"axis_pressures[0]", given->axis_pressures[0], -1e9, 1e9},
        {"axis_pressures[1]", given->axis_pressures[1], -1e9, 1e9},
        {"axis_pressures[2]", given->axis_pressures[2], -1e9, 1e9},
        {"surface_tension", given->surface_tension, -1e9, 1e9},
        {"barostat_temperature", given->barostat_temperature, 0, MD_MAX_TEMPERATURE},
        {"collision_frequency", given->collision_frequency, 0, 1e9},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!(numbers[i].value >= numbers[i].least && numbers[i].value <= numbers[i].most))
            return REFUSE(errors, "correct the dynamics", "%s is %g; it must be from %g to %g",
                          numbers[i].name, numbers[i].value, numbers[i].least, numbers[i].most);
    return CUBRIDGE_OK;
}

static md_motion motion_of(const cubridge_md_dynamics *given, double total_mass)
{
    double slowing = given->friction * given->time_step;
    return (md_motion){
        .integrator = (int32_t)given->integrator,
        .centre_of_mass_interval = given->centre_of_mass_interval,
        .time_step = given->time_step,
        .damping = exp(-slowing),
        .noise = sqrt(-expm1(-2 * slowing) * CUBRIDGE_MD_BOLTZMANN * given->temperature),
        .tolerance = tolerance_of(given),
        .inverse_total_mass = total_mass > 0 ? 1 / total_mass : 0,
        .seed = given->seed,
        .collision_chance = -expm1(-given->collision_frequency * given->time_step),
        .thermal_speed = sqrt(CUBRIDGE_MD_BOLTZMANN * given->temperature),
    };
}

cubridge_status cbr_md_set_dynamics(void *simulation, const cubridge_md_dynamics *dynamics,
                                    cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    cubridge_status status = check_ranges(dynamics, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_check_barostat(self, dynamics, errors);
    if (status == CUBRIDGE_OK)
        self->dynamics = *dynamics;
    return status;
}

static cubridge_status advance(md_engine *self, int64_t steps, md_barostat *barostat,
                               error_sink errors)
{
    md_run run = {.motion = motion_of(&self->dynamics, self->model.total_mass),
                  .steps = steps,
                  .use_graph = !(self->dynamics.flags & CUBRIDGE_MD_NO_GRAPH),
                  .allowance = self->allowance,
                  .barostat = barostat,
                  .box = &self->box};
    md_fault fault = {MD_NO_FAULT};
    cubridge_status status = cbr_md_backend.advance(self->backend, &run, &fault, errors);
    self->has_state =
        status == CUBRIDGE_OK && (fault.kind == MD_NO_FAULT || is_box_fault(fault.kind));
    if (status != CUBRIDGE_OK)
        return status;
    self->step = fault.kind == MD_NO_FAULT ? self->step + steps : fault.step;
    if (barostat)
        cbr_md_take_trials(self, barostat);
    return cbr_md_explain_fault(&fault, errors);
}

cubridge_status cbr_md_step(void *simulation, int64_t steps, cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    if (!self->dynamics.size)
        return REFUSE(errors, "call cubridge_md_set_dynamics() first",
                      "the simulation has no dynamics");
    if (steps < 0 || steps > INT64_MAX - self->step)
        return REFUSE(errors, "ask for 0 steps or more", "%lld steps cannot be taken",
                      (long long)steps);

    cubridge_status status = cbr_md_require_state(self, errors);
    int64_t interval = self->dynamics.barostat_interval;
    bool has_trial = interval && steps >= interval - self->step % interval;
    md_barostat barostat;
    if (status == CUBRIDGE_OK && has_trial)
        status = cbr_md_plan_trials(self, &barostat, errors);
    if (status == CUBRIDGE_OK && steps > 0)
        status = advance(self, steps, has_trial ? &barostat : NULL, errors);
    return status;
}
