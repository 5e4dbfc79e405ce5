#include "tools/cumd/simulation/settings.h"

#include "loader/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

enum { USUAL_BAROSTAT_INTERVAL = 25 };

#define AT(member) offsetof(run_settings, member)

const field settings_fields[] = {
    {"steps", AT(steps), FIELD_INT64, 0, 1e15},
    {"integrator", AT(dynamics.integrator), FIELD_INTEGRATOR},
    {"dt", AT(dynamics.time_step), FIELD_REAL, 1e-9, 0.1},
    {"temperature", AT(dynamics.temperature), FIELD_REAL, 0, 1e6},
    {"friction", AT(dynamics.friction), FIELD_REAL, 0, 1e6},
    {"pressure", AT(dynamics.pressure), FIELD_REAL, -1e9, 1e9},
    {"barostat_interval", AT(dynamics.barostat_interval), FIELD_INT32, 0, INT32_MAX},
    {"centre_of_mass_interval", AT(dynamics.centre_of_mass_interval), FIELD_INT32, 0, INT32_MAX},
    {"constraint_tolerance", AT(dynamics.constraint_tolerance), FIELD_REAL, 1e-14, 1e-2},
    {"seed", AT(dynamics.seed), FIELD_UINT64},
    {"fast_pme", AT(fast_pme), FIELD_BOOL},
    {"minimise", AT(minimise), FIELD_BOOL},
    {"minimise_tolerance", AT(minimise_tolerance), FIELD_REAL, 1e-9, 1e9},
    {"minimise_iterations", AT(minimise_iterations), FIELD_INT32, 1, INT32_MAX},
    {"new_velocities", AT(new_velocities), FIELD_BOOL},
    {"log_interval", AT(log_interval), FIELD_INT32, 0, INT32_MAX},
    {"trajectory_interval", AT(trajectory_interval), FIELD_INT32, 0, INT32_MAX},
    {"checkpoint_interval", AT(checkpoint_interval), FIELD_INT32, 0, INT32_MAX},
    {"checkpoint_seconds", AT(checkpoint_seconds), FIELD_REAL, 0, 1e9},
    {0},
};

const run_settings default_settings = {
    .dynamics = {.size = sizeof(cubridge_md_dynamics),
                 .integrator = CUBRIDGE_MD_LANGEVIN_MIDDLE,
                 .time_step = 0.002,
                 .temperature = 300,
                 .friction = 1,
                 .pressure = 1,
                 .constraint_tolerance = 1e-8,
                 .seed = 1},
    .minimise_tolerance = 10,
    .minimise_iterations = 10000,
    .log_interval = 1000,
    .trajectory_interval = 1000,
    .checkpoint_seconds = 60,
};

static const char *option_of(cli_call *call, const field *which)
{
    return cbr_replace(&call->arena, which->key, "_", "-");
}

static bool wants_random_seed(const cli_call *call)
{
    return cli_given(call, "seed") && cbr_equal(cli_value(call, "seed"), "random");
}

static bool wants_minimising(const cli_call *call)
{
    return cli_given(call, "minimise") || cli_given(call, "minimize") ||
           cli_given(call, "minimise-tolerance") || cli_given(call, "minimise-iterations");
}

/* Returns the value that the command line gives a field, or NULL. */
static const char *text_given(cli_call *call, const field *which)
{
    if (which->offset == AT(minimise))
        return wants_minimising(call) ? "true" : NULL;
    if (which->offset == AT(dynamics.seed) && wants_random_seed(call))
        return NULL;
    const char *text = cli_value(call, option_of(call, which));
    return text && which->type == FIELD_BOOL ? "true" : text;
}

static bool apply_options(cli_call *call, run_settings *self)
{
    for (const field *each = settings_fields; each->key; each++) {
        const char *text = text_given(call, each);
        const char *wanted = text ? field_parse(&call->arena, each, text, self) : NULL;
        if (wanted) {
            cli_bad_usage(call, "--%s takes %s, not '%s'", option_of(call, each), wanted, text);
            return false;
        }
    }
    return true;
}

bool settings_from_options(cli_call *call, run_settings *self)
{
    *self = default_settings;
    if (!apply_options(call, self))
        return false;
    if (self->dynamics.integrator == CUBRIDGE_MD_VERLET && cli_given(call, "friction")) {
        cli_bad_usage(call, "--integrator verlet has no thermostat, so it takes no --friction");
        return false;
    }
    return true;
}

static void choose_barostat(const cli_call *call, const openmm_system *system,
                            cubridge_md_dynamics *dynamics)
{
    int32_t interval = cli_given(call, "pressure") ? USUAL_BAROSTAT_INTERVAL : 0;
    if (system->barostat_interval) {
        interval = system->barostat_interval;
        if (!cli_given(call, "pressure"))
            dynamics->pressure = system->barostat_pressure;
        if (!cli_given(call, "temperature"))
            dynamics->temperature = system->barostat_temperature;
    }
    if (!cli_given(call, "barostat-interval"))
        dynamics->barostat_interval = interval;
}

bool settings_complete(cli_call *call, const openmm_system *system, run_settings *self)
{
    cubridge_md_dynamics *dynamics = &self->dynamics;
    dynamics->centre_of_mass_interval = system->centre_of_mass_interval;
    choose_barostat(call, system, dynamics);
    if (dynamics->barostat_interval && !system->periodic)
        return cli_fail("a barostat needs a periodic System, and no force of this one has a box");
    if (dynamics->barostat_interval && dynamics->temperature == 0)
        return cli_fail("a barostat needs a temperature; raise --temperature, or add "
                        "--barostat-interval 0");
    if (dynamics->barostat_interval && dynamics->integrator == CUBRIDGE_MD_VERLET)
        cli_say("warning: the barostat assumes %g K, but verlet has no thermostat to hold that; "
                "for constant energy, add --barostat-interval 0",
                dynamics->temperature);
    if (wants_random_seed(call) && getentropy(&dynamics->seed, sizeof dynamics->seed) != 0)
        return cli_fail("cannot draw a random seed: %s", strerror(errno));

    /* A System's values have not been through the options' ranges, as a checkpoint's must. */
    cbr_list record = {0};
    fields_write(&call->arena, settings_fields, self, &record);
    const char *problem = fields_read(&call->arena, settings_fields, &record, self);
    return !problem || cli_fail("the System cannot be run: %s", problem);
}

/* These change neither the motion nor what is recorded of it. */
static bool may_change(const field *which)
{
    return which->offset == AT(steps) || which->offset == AT(checkpoint_interval) ||
           which->offset == AT(checkpoint_seconds);
}

bool settings_revise(cli_call *call, run_settings *saved)
{
    run_settings asked = *saved;
    if (!apply_options(call, &asked))
        return false;
    for (const field *each = settings_fields; each->key; each++) {
        const char *before = field_text(&call->arena, each, saved);
        const char *now = field_text(&call->arena, each, &asked);
        if (!may_change(each) && !cbr_equal(before, now))
            return cli_fail("--%s was %s when this run began, and cannot become %s; leave it out, "
                            "or start a new run from this one's state.xml",
                            option_of(call, each), before, now);
    }
    *saved = asked;
    return true;
}

const char *settings_summary(cbr_arena *arena, const run_settings *self)
{
    const cubridge_md_dynamics *dynamics = &self->dynamics;
    const char *integrator = dynamics->integrator == CUBRIDGE_MD_VERLET
                                 ? "verlet"
                                 : cbr_format(arena, "langevin at %g K with friction %g/ps",
                                              dynamics->temperature, dynamics->friction);
    const char *volume = dynamics->barostat_interval
                             ? cbr_format(arena, "%g bar", dynamics->pressure)
                             : "no barostat";
    return cbr_format(arena, "%s, steps of %g ps, %s, seed %" PRIu64, integrator,
                      dynamics->time_step, volume, dynamics->seed);
}

double ns_per_day(double time_step, double seconds_per_step)
{
    return 1e-3 * time_step * 86400 / seconds_per_step;
}
