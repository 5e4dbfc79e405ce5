#include "tools/cumd/simulation/settings.h"

#include "loader/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

enum { USUAL_BAROSTAT_INTERVAL = 25 };

#define AT(member) offsetof(run_settings, member)

static const char *const integrators[] = {"verlet", "langevin", NULL};
static const char *const barostats[] = {"isotropic", "anisotropic", "membrane", NULL};

const field settings_fields[] = {
    {"steps", AT(steps), FIELD_INT64, 0, 1e15},
    {"integrator", AT(dynamics.integrator), FIELD_CHOICE, .names = integrators},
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
    {"barostat", AT(dynamics.barostat), FIELD_CHOICE, .names = barostats,
     .format = ENSEMBLE_FORMAT},
    {"barostat_modes", AT(dynamics.barostat_modes), FIELD_INT32, 0, 31, .format = ENSEMBLE_FORMAT},
    {"pressure_x", AT(dynamics.axis_pressures[0]), FIELD_REAL, -1e9, 1e9,
     .format = ENSEMBLE_FORMAT},
    {"pressure_y", AT(dynamics.axis_pressures[1]), FIELD_REAL, -1e9, 1e9,
     .format = ENSEMBLE_FORMAT},
    {"pressure_z", AT(dynamics.axis_pressures[2]), FIELD_REAL, -1e9, 1e9,
     .format = ENSEMBLE_FORMAT},
    {"surface_tension", AT(dynamics.surface_tension), FIELD_REAL, -1e9, 1e9,
     .format = ENSEMBLE_FORMAT},
    {"barostat_temperature", AT(dynamics.barostat_temperature), FIELD_REAL, 0, 1e6,
     .format = ENSEMBLE_FORMAT},
    {"collision_frequency", AT(dynamics.collision_frequency), FIELD_REAL, 0, 1e9,
     .format = ENSEMBLE_FORMAT},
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

bool settings_draw_a_seed(const cli_call *call)
{
    return cli_given(call, "seed") && cbr_equal(cli_value(call, "seed"), "random");
}

bool settings_choose_seed(const cli_call *call, run_settings *self)
{
    return !settings_draw_a_seed(call) ||
           getentropy(&self->dynamics.seed, sizeof self->dynamics.seed) == 0 ||
           cli_fail("cannot draw a random seed: %s", strerror(errno));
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
    if (which->offset == AT(dynamics.seed) && settings_draw_a_seed(call))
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

static void choose_thermostat(const cli_call *call, const openmm_system *system,
                              cubridge_md_dynamics *dynamics)
{
    const cubridge_md_dynamics *own = &system->dynamics;
    dynamics->collision_frequency = own->collision_frequency;
    if (system->has_thermostat && !cli_given(call, "integrator") && !cli_given(call, "friction"))
        dynamics->integrator = CUBRIDGE_MD_VERLET;
    if (cli_given(call, "temperature"))
        return;
    if (system->has_thermostat || own->barostat_interval)
        dynamics->temperature =
            system->has_thermostat ? own->temperature : own->barostat_temperature;
    if (own->barostat_interval && own->barostat_temperature != dynamics->temperature) {
        dynamics->barostat_temperature = own->barostat_temperature;
        cli_say("warning: the System's thermostat is at %g K, and its barostat at %g K",
                dynamics->temperature, own->barostat_temperature);
    }
}

/* A barostat that the System has switched off still says which kind an option turns on. */
static void choose_barostat(const cli_call *call, const cubridge_md_dynamics *own,
                            cubridge_md_dynamics *dynamics)
{
    bool has_pressure = cli_given(call, "pressure");
    bool is_anisotropic = own->barostat == CUBRIDGE_MD_ANISOTROPIC;
    dynamics->barostat = own->barostat;
    dynamics->barostat_modes = own->barostat_modes;
    dynamics->surface_tension = own->surface_tension;
    for (int axis = 0; is_anisotropic && axis < 3; axis++)
        dynamics->axis_pressures[axis] =
            has_pressure ? dynamics->pressure : own->axis_pressures[axis];
    if (!has_pressure && (own->barostat_interval || own->barostat != CUBRIDGE_MD_ISOTROPIC))
        dynamics->pressure = is_anisotropic ? own->axis_pressures[0] : own->pressure;
    if (!cli_given(call, "barostat-interval"))
        dynamics->barostat_interval = own->barostat_interval || !has_pressure
                                          ? own->barostat_interval
                                          : USUAL_BAROSTAT_INTERVAL;
}

bool settings_complete(cli_call *call, const openmm_system *system, run_settings *self)
{
    cubridge_md_dynamics *dynamics = &self->dynamics;
    dynamics->centre_of_mass_interval = system->dynamics.centre_of_mass_interval;
    choose_thermostat(call, system, dynamics);
    choose_barostat(call, &system->dynamics, dynamics);
    if (dynamics->barostat_interval && !system->periodic)
        return cli_fail("a barostat needs a periodic System, and no force of this one has a box");
    bool is_cold = system->dynamics.barostat_interval && !cli_given(call, "temperature") &&
                   system->dynamics.barostat_temperature == 0;
    if (dynamics->barostat_interval && (dynamics->temperature == 0 || is_cold))
        return cli_fail("a barostat needs a temperature; raise --temperature, or add "
                        "--barostat-interval 0");
    if (dynamics->barostat_interval && dynamics->integrator == CUBRIDGE_MD_VERLET &&
        dynamics->collision_frequency == 0)
        cli_say("warning: the barostat assumes %g K, but verlet has no thermostat to hold that; "
                "for constant energy, add --barostat-interval 0",
                dynamics->temperature);
    if (!settings_choose_seed(call, self))
        return false;

    /* A System's values have not been through the options' ranges, as a checkpoint's must. */
    cbr_list record = {0};
    fields_write(&call->arena, settings_fields, self, ENSEMBLE_FORMAT, &record);
    const char *problem = fields_read(&call->arena, settings_fields, &record, self);
    return !problem || cli_fail("the System cannot be run: %s", problem);
}

/* These change neither the motion nor what is recorded of it. */
bool settings_may_change(const char *option)
{
    return cbr_equal(option, "steps") || cbr_equal(option, "checkpoint-interval") ||
           cbr_equal(option, "checkpoint-seconds");
}

static bool refuse_change(const char *option, const char *before, const char *now)
{
    return cli_fail("--%s was %s when this run began, and cannot become %s; leave it out, "
                    "or start a new run from this one's state.xml",
                    option, before, now);
}

/* An option that decides several settings must repeat each of them. */
static bool repeats(cli_call *call, const char *option, double before, double now)
{
    return !cli_given(call, option) || before == now ||
           refuse_change(option, cbr_format(&call->arena, "%.15g", before),
                         cli_value(call, option));
}

static bool repeats_the_barostat(cli_call *call, const cubridge_md_dynamics *asked)
{
    for (int axis = 0; asked->barostat == CUBRIDGE_MD_ANISOTROPIC && axis < 3; axis++)
        if (!repeats(call, "pressure", asked->axis_pressures[axis], asked->pressure))
            return false;
    return asked->barostat_temperature == 0 ||
           repeats(call, "temperature", asked->barostat_temperature, asked->temperature);
}

bool settings_revise(cli_call *call, run_settings *saved)
{
    run_settings asked = *saved;
    if (!apply_options(call, &asked))
        return false;
    for (const field *each = settings_fields; each->key; each++) {
        const char *before = field_text(&call->arena, each, saved);
        const char *now = field_text(&call->arena, each, &asked);
        if (!settings_may_change(option_of(call, each)) && !cbr_equal(before, now))
            return refuse_change(option_of(call, each), before, now);
    }
    if (!repeats_the_barostat(call, &asked.dynamics))
        return false;
    *saved = asked;
    return true;
}

static const char *barostat_summary(cbr_arena *arena, const cubridge_md_dynamics *dynamics)
{
    const double *along = dynamics->axis_pressures;
    if (!dynamics->barostat_interval)
        return "no barostat";
    if (dynamics->barostat == CUBRIDGE_MD_ANISOTROPIC)
        return cbr_format(arena, "%g, %g and %g bar along the axes", along[0], along[1], along[2]);
    if (dynamics->barostat == CUBRIDGE_MD_MEMBRANE)
        return cbr_format(arena, "a membrane at %g bar and %g bar nm", dynamics->pressure,
                          dynamics->surface_tension);
    return cbr_format(arena, "%g bar", dynamics->pressure);
}

const char *settings_summary(cbr_arena *arena, const run_settings *self)
{
    const cubridge_md_dynamics *dynamics = &self->dynamics;
    const char *integrator = dynamics->integrator == CUBRIDGE_MD_VERLET
                                 ? "verlet"
                                 : cbr_format(arena, "langevin at %g K with friction %g/ps",
                                              dynamics->temperature, dynamics->friction);
    const char *collisions = dynamics->collision_frequency == 0
                                 ? ""
                                 : cbr_format(arena, ", Andersen's collisions at %g K and %g/ps",
                                              dynamics->temperature, dynamics->collision_frequency);
    return cbr_format(arena, "%s%s, steps of %g ps, %s, seed %" PRIu64, integrator, collisions,
                      dynamics->time_step, barostat_summary(arena, dynamics), dynamics->seed);
}

double ns_per_day(double time_step, double seconds_per_step)
{
    return 1e-3 * time_step * 86400 / seconds_per_step;
}
