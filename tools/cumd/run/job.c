/* A run's life, from its options to its exit status. */
#include "tools/cumd/run/job.h"

#include "loader/base/files.h"
#include "tools/cumd/run/signals.h"
#include "tools/formats/dcd/dcd.h"

#include <inttypes.h>

bool job_from_options(cli_call *call, progress *display, job *self)
{
    *self = (job){.call = call, .display = display, .folder.path = cli_value(call, "out")};
    if (!simulation_from_options(call, &self->system) ||
        !settings_from_options(call, &self->now.settings))
        return false;
    self->folder.use = cli_given(call, "resume")      ? FOLDER_RESUME
                       : cli_given(call, "overwrite") ? FOLDER_OVERWRITE
                                                      : FOLDER_NEW;
    self->log.path = cbr_path(&call->arena, self->folder.path, LOG_FILE);
    self->log.mark = &self->now.log;
    self->trajectory.path = cbr_path(&call->arena, self->folder.path, TRAJECTORY_FILE);
    self->trajectory.mark = &self->now.trajectory;
    self->trajectory.counts_offset = DCD_CLOCK_OFFSET;
    self->trajectory.counts_size = sizeof(dcd_clock);
    return true;
}

void job_close(job *self, int exit_status)
{
    journal_close(&self->log);
    journal_close(&self->trajectory);
    folder_release(&self->folder);
    simulation_close(&self->system);
    self->is_running = false;
    self->exit_status = exit_status;
}

void job_abandon(job *self)
{
    job_close(self, signals_received() ? STOPPED_BY_SIGNAL + signals_received() : CLI_FAILED);
}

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

static int conclude(job *self, bool well)
{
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

void job_end(job *self, bool well)
{
    job_close(self, conclude(self, well));
}
