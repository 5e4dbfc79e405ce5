/* cumd run: molecular dynamics, which may be stopped at any moment and resumed. */
#include "tools/cumd/commands.h"

#include "tools/cumd/run/job.h"
#include "tools/cumd/run/replicas.h"
#include "tools/cumd/run/roster.h"
#include "tools/cumd/run/stage.h"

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

static int run_one(cli_call *call)
{
    progress display = {0};
    job self;
    if (!job_from_options(call, &display, &self))
        return CLI_BAD_USAGE;
    if (get_ready(&self))
        job_start(&self);
    else
        job_abandon(&self);
    if (self.is_running && !jobs_advance(&self, 1))
        job_end(&self, false);
    return self.exit_status;
}

static int run(cli_call *call)
{
    bool resume = cli_given(call, "resume");
    if (!settings_from_options(call, &(run_settings){0}))
        return CLI_BAD_USAGE;
    if (!cli_given(call, "out"))
        return cli_bad_usage(call, "give the folder for the results with --out DIR");
    if (!resume && !cli_given(call, "steps"))
        return cli_bad_usage(call, "give the length of the run with --steps N");
    if (resume && cli_given(call, "overwrite"))
        return cli_bad_usage(call, "give either --resume or --overwrite");

    if (cli_given(call, "replicas") || (resume && roster_exists(call)))
        return replicas_run(call);
    if (cli_given(call, "rank"))
        return cli_bad_usage(call, "--rank divides replicas, so give --replicas N too");
    if (!roster_exists(call))
        return run_one(call);
    cli_error("%s holds replicas; add --resume to continue them, or give --out another folder",
              cli_value(call, "out"));
    return CLI_FAILED;
}

static const cli_option options[] = {
    {"out", "DIR",
     "gets positions.npy, state.xml, trajectory.dcd, log.csv, run.json and a checkpoint"},
    {"steps", "N", "in the whole run, with those before a --resume"},
    {"resume", NULL, "go on from the checkpoint in DIR, with its settings"},
    {"overwrite", NULL, "replace an earlier run in DIR"},
    {"replicas", "N",
     "run N together, each with its own seed and folder; --set then also takes NAME=A,B,..., with "
     "a value for each"},
    {"rank", "K/N", "run every Nth replica from the Kth; mpiexec and srun imply it"},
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
