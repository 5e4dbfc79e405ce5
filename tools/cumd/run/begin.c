/* The start of a new run: its settings, its minimisation and its velocities. */
#include "tools/cumd/run/job.h"

#include "tools/cumd/run/signals.h"

#include <gnu/libc-version.h>
#include <inttypes.h>
#include <sys/utsname.h>

/* The host sets up every provider's tables, with its own mathematical library. */
static void note_the_host(job *self)
{
    cbr_arena *arena = &self->call->arena;
    cbr_list *record = &self->system.provenance;
    struct utsname host;
    if (uname(&host) == 0)
        provenance_set(arena, record, "machine", cbr_copy(arena, host.machine));
    provenance_set(arena, record, "glibc_version", gnu_get_libc_version());
    provenance_set(arena, record, "seed",
                   cbr_format(arena, "%" PRIu64, self->now.settings.dynamics.seed));
}

static void prepare_records(job *self)
{
    const cubridge_md_system *system = &self->system.inputs.system.md;
    for (int32_t atom = 0; atom < system->atom_count; atom++)
        self->mass += system->masses[atom];
    self->log.interval = self->now.settings.log_interval;
    self->trajectory.interval = self->now.settings.trajectory_interval;
}

bool job_create(job *self)
{
    if (self->now.settings.fast_pme && !simulation_use_fast_pme(self->call, &self->system))
        return false;
    if (!simulation_create(self->call, &self->system))
        return false;
    note_the_host(self);
    prepare_records(self);
    cli_say("%d atoms: %s", self->now.atom_count,
            settings_summary(&self->call->arena, &self->now.settings));
    return true;
}

bool job_set_state(job *self, const cubridge_md_state *state)
{
    const cubridge_md *md = &self->system.md;
    cubridge_report *report = self->system.opened.report;
    cubridge_md_dynamics dynamics = self->now.settings.dynamics;
    dynamics.flags = cli_given(self->call, "no-graph") ? CUBRIDGE_MD_NO_GRAPH : 0;
    self->facts.size = sizeof self->facts;
    signals_catch();
    return job_went_well(self, cubridge_md_set_state(md, state, report)) &&
           job_went_well(self, cubridge_md_set_dynamics(md, &dynamics, report)) &&
           job_went_well(self, cubridge_md_describe(md, &self->facts, report));
}

static bool show_descent(void *user, const cubridge_md_minimisation *so_far)
{
    progress *display = user;
    if (progress_is_due(display))
        progress_show(display, "minimising: iteration %d, %.6g kJ/mol, force %.3g kJ/mol/nm",
                      so_far->iterations, so_far->final_energy, so_far->final_force);
    return !signals_received();
}

static bool minimise(job *self)
{
    cubridge_md_minimisation descent = {
        .size = sizeof descent,
        .tolerance = self->now.settings.minimise_tolerance,
        .max_iterations = self->now.settings.minimise_iterations,
        .proceed = show_descent,
        .user = self->display,
    };
    *self->display = progress_start();
    cubridge_status status =
        cubridge_md_minimise(&self->system.md, &descent, self->system.opened.report);
    progress_clear(self->display);
    if (!job_went_well(self, status))
        return false;
    if (signals_received()) {
        cli_say("stopped while minimising, with nothing to save");
        return false;
    }
    cli_say("minimised from %.6g to %.6g kJ/mol in %d iterations, to a force of %.3g kJ/mol/nm%s",
            descent.initial_energy, descent.final_energy, descent.iterations, descent.final_force,
            descent.final_force > descent.tolerance ? ", which is above the tolerance" : "");
    return true;
}

static bool give_velocities(job *self)
{
    const cubridge_md_dynamics *dynamics = &self->now.settings.dynamics;
    if (self->system.inputs.state.velocities && !self->now.settings.new_velocities) {
        simulation_check_velocities(&self->system, dynamics->temperature,
                                    "to draw others, add --new-velocities");
        return true;
    }
    cli_say("drawing velocities for %g K", dynamics->temperature);
    return job_went_well(self,
                         cubridge_md_draw_velocities(&self->system.md, dynamics->temperature,
                                                     dynamics->seed, self->system.opened.report));
}

bool job_begin(job *self)
{
    cli_call *call = self->call;
    const openmm_inputs *inputs = &self->system.inputs;
    checkpoint *now = &self->now;
    if (!cli_given(call, "steps"))
        return cli_fail("give the options that the run began with, --steps among them");
    if (inputs->state.step < 0 || (double)inputs->state.step > CHECKPOINT_MAX_FIRST_STEP)
        return cli_fail("the State's step, %" PRId64 ", is out of range", inputs->state.step);
    if (!checkpoint_allocate(&call->arena, now, inputs->state.atom_count))
        return cli_fail("not enough memory for the state of %d atoms", now->atom_count);
    now->state.step = now->first_step = inputs->state.step;
    now->first_time = inputs->state.time;
    now->settings.minimise |= self->system.water_cells > 0;

    cubridge_md_state first = simulation_first_state(&self->system);
    if (!settings_complete(call, &inputs->system, &now->settings) || !job_create(self) ||
        !simulation_make_whole(&self->system) || !job_set_state(self, &first) ||
        (now->settings.minimise && !minimise(self)) || !give_velocities(self))
        return false;
    now->provenance = self->system.provenance;

    /* An earlier run's files go last of all, once this state is known to have forces. */
    return job_check_forces(self) &&
           (self->folder.use != FOLDER_OVERWRITE || folder_clear(&call->arena, &self->folder));
}
