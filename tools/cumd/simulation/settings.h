/* What a run is asked to do. Each setting comes from its option, or else from the checkpoint, the
 * System or a default. These functions print their own errors. */
#ifndef CUMD_RUN_SETTINGS_H
#define CUMD_RUN_SETTINGS_H

#include "tools/cli/cli.h"
#include "tools/cumd/simulation/fields.h"
#include "tools/cumd/simulation/simulation.h"

typedef struct run_settings {
    cubridge_md_dynamics dynamics;

    bool fast_pme, minimise, new_velocities;
    double minimise_tolerance;
    int32_t minimise_iterations;

    /* These count from the run's first step. An interval of 0 means never. */
    int64_t steps;
    int32_t log_interval, trajectory_interval, checkpoint_interval;
    double checkpoint_seconds;
} run_settings;

/* A key is its option's name, with underscores for dashes. Checkpoints hold these keys, and
 * from ENSEMBLE_FORMAT on those of the other barostats and the Andersen thermostat. */
enum { ENSEMBLE_FORMAT = 3 };
extern const field settings_fields[];
extern const run_settings default_settings;

/* These rows of a table of options decide how a step is taken. */
// clang-format off
#define DYNAMICS_OPTIONS                                                                          \
    {"integrator", "verlet|langevin", "langevin, unless the System has a thermostat"},             \
    {"dt", "PS", "the time step; 0.002"},                                                         \
    {"temperature", "KELVIN", "that of the System's thermostat or barostat, or else 300"},        \
    {"friction", "PER_PS", "of the langevin integrator; 1"},                                      \
    {"pressure", "BAR", "turns on the barostat, or overrides the System's"},                      \
    {"barostat-interval", "STEPS", "the System's, or else 25; 0 keeps the volume"},               \
    {"constraint-tolerance", "X", "relative; 1e-8"},                                              \
    {"seed", "N", "1; or 'random', for independent runs"},                                     \
    FAST_PME_OPTION, SET_OPTION
// clang-format on

/* Applies the options to the defaults. Returns false for bad usage. */
bool settings_from_options(cli_call *call, run_settings *self);

/* A new run takes from the System what the options left open. */
bool settings_complete(cli_call *call, const openmm_system *system, run_settings *self);

/* The first tells whether the call has --seed random. The second draws one if so. */
bool settings_draw_a_seed(const cli_call *call);
bool settings_choose_seed(const cli_call *call, run_settings *self);

/* Tells whether a resumed run may give this option another value. */
bool settings_may_change(const char *option);

/* A resumed run changes the checkpoint's settings as far as the options may. */
bool settings_revise(cli_call *call, run_settings *saved);

/* Returns one line, such as "verlet, steps of 0.002 ps, no barostat, seed 1". */
const char *settings_summary(cbr_arena *arena, const run_settings *self);

double ns_per_day(double time_step, double seconds_per_step);

#endif
