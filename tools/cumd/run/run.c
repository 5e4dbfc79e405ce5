/* cumd run: molecular dynamics, which may be stopped at any moment and resumed. */
#include "tools/cumd/commands.h"

#include "loader/base/files.h"
#include "tools/cumd/run/job.h"
#include "tools/cumd/run/signals.h"
#include "tools/cumd/run/stage.h"
#include "tools/formats/dcd/dcd.h"

#include <inttypes.h>

enum { STOPPED_BY_SIGNAL = 128 }; /* plus its number, as in the shell */

static void say_how_to_go_on(const job *self, bool failed)
{
    cli_say("%s checkpoint in %s is after %" PRId64 " of %" PRId64 " steps; --resume goes on "
            "from there",
            failed ? "the last good" : "stopped; the", self->folder.path, self->saved_steps,
            self->now.settings.steps);
    if (failed && self->blew_up)
        cli_say("the same steps would blow up again; begin anew with --minimise or a smaller --dt, "
                "or get that checkpoint's state.xml with --resume --steps %" PRId64,
                self->saved_steps);
}

/* A new run touches no folder until its inputs have been read. A resumed one reads them with the
 * parameters of its checkpoint. */
static bool get_ready(job *self)
{
    bool is_new = self->folder.use != FOLDER_RESUME;
    if ((is_new && !stage_read(self->call, &self->system)) ||
        !folder_claim(&self->call->arena, &self->folder, &self->system))
        return false;
    if (self->folder.use == FOLDER_RESUME)
        return job_resume(self);
    return (is_new || stage_read(self->call, &self->system)) && job_begin(self);
}

static int do_job(job *self)
{
    if (!get_ready(self))
        return signals_received() ? STOPPED_BY_SIGNAL + signals_received() : CLI_FAILED;

    bool well = job_advance(self);
    if (well && job_steps_taken(self) < self->now.settings.steps) {
        say_how_to_go_on(self, false);
        return STOPPED_BY_SIGNAL + signals_received();
    }
    if (well && journal_finish(&self->log) && journal_finish(&self->trajectory) &&
        job_update_frame_counts(self) && job_write_results(self))
        return CLI_OK;
    if (self->has_checkpoint && !self->folder.has_moved)
        say_how_to_go_on(self, true);
    return CLI_FAILED;
}

static int run(cli_call *call)
{
    job self = {.call = call, .folder.path = cli_value(call, "out")};
    bool resume = cli_given(call, "resume"), overwrite = cli_given(call, "overwrite");
    if (!simulation_from_options(call, &self.system) ||
        !settings_from_options(call, &self.now.settings))
        return CLI_BAD_USAGE;
    if (!self.folder.path)
        return cli_bad_usage(call, "give the folder for the results with --out DIR");
    if (!resume && !cli_given(call, "steps"))
        return cli_bad_usage(call, "give the length of the run with --steps N");
    if (resume && overwrite)
        return cli_bad_usage(call, "give either --resume or --overwrite");

    self.folder.use = resume ? FOLDER_RESUME : overwrite ? FOLDER_OVERWRITE : FOLDER_NEW;
    self.log.path = cbr_path(&call->arena, self.folder.path, LOG_FILE);
    self.log.mark = &self.now.log;
    self.trajectory.path = cbr_path(&call->arena, self.folder.path, TRAJECTORY_FILE);
    self.trajectory.mark = &self.now.trajectory;
    self.trajectory.counts_offset = DCD_CLOCK_OFFSET;
    self.trajectory.counts_size = sizeof(dcd_clock);

    int status = do_job(&self);
    journal_close(&self.log);
    journal_close(&self.trajectory);
    folder_release(&self.folder);
    simulation_close(&self.system);
    return status;
}

static const cli_option options[] = {
    {"out", "DIR",
     "gets positions.npy, state.xml, trajectory.dcd, log.csv, run.json and a checkpoint"},
    {"steps", "N", "in the whole run, with those before a --resume"},
    {"resume", NULL, "go on from the checkpoint in DIR, with its settings"},
    {"overwrite", NULL, "replace an earlier run in DIR"},
    DYNAMICS_OPTIONS,
    {"minimise", NULL, "minimise the energy first"},
    {"minimize", NULL, "the same"},
    {"minimise-tolerance", "FORCE", "root mean square, in kJ/mol/nm; 10"},
    {"minimise-iterations", "N", "at most; 10000"},
    {"new-velocities", NULL, "draw them even if the State has some"},
    {"log-interval", "STEPS", "1000; 0 for no log"},
    {"trajectory-interval", "STEPS", "1000; 0 for no trajectory"},
    {"checkpoint-seconds", "S", "between checkpoints; 60"},
    {"checkpoint-interval", "STEPS", "also save a checkpoint this often"},
    {"no-graph", NULL, "launch GPU kernels one by one; the results are the same"},
    WATER_OPTION,
    {0},
};

const cli_command run_command = {
    .name = "run",
    .operands = SIMULATION_OPERANDS,
    .max_operands = 2,
    .help = "run molecular dynamics on OpenMM's files",
    .options = options,
    .run = run,
};
