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
    };
}

cubridge_status cbr_md_set_dynamics(void *simulation, const cubridge_md_dynamics *dynamics,
                                    cubridge_report *report)
{
    md_engine *self = simulation;
    error_sink errors = errors_of(self, report);
    cubridge_status status = check_ranges(dynamics, errors);
    if (status != CUBRIDGE_OK)
        return status;
    if (dynamics->barostat_interval && (!self->model.uses_box || dynamics->temperature == 0))
        return REFUSE(errors, "set barostat_interval to 0", "a barostat needs %s",
                      self->model.uses_box ? "a temperature above 0" : "a periodic system");
    self->dynamics = *dynamics;
    self->motion = motion_of(dynamics, self->model.total_mass);
    return CUBRIDGE_OK;
}

static cubridge_status advance(md_engine *self, int64_t steps, error_sink errors)
{
    md_fault fault = {MD_NO_FAULT};
    bool use_graph = !(self->dynamics.flags & CUBRIDGE_MD_NO_GRAPH);
    cubridge_status status =
        cbr_md_backend.advance(self->backend, &self->motion, steps, use_graph, &fault, errors);
    if (status == CUBRIDGE_OK) {
        self->step = fault.kind == MD_NO_FAULT ? self->step + steps : fault.step;
        status = cbr_md_explain_fault(&fault, errors);
    }
    self->has_state = status == CUBRIDGE_OK;
    return status;
}

/* A trial of the barostat is the last part of its step, so a state never has one pending. */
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
    while (status == CUBRIDGE_OK && steps > 0) {
        int64_t until_trial = interval ? interval - self->step % interval : INT64_MAX;
        int64_t taken = steps < until_trial ? steps : until_trial;
        status = advance(self, taken, errors);
        if (status == CUBRIDGE_OK && taken == until_trial)
            status = cbr_md_try_new_volume(self, errors);
        steps -= taken;
    }
    return status;
}
