/* A run in progress, and its stages. Each stage prints its own errors. */
#ifndef CUMD_RUN_JOB_H
#define CUMD_RUN_JOB_H

#include "tools/cumd/run/checkpoint.h"
#include "tools/cumd/run/folder.h"
#include "tools/cumd/run/progress.h"

enum { STOPPED_BY_SIGNAL = 128 }; /* an exit status, plus the signal's number, as in the shell */

typedef struct job {
    cli_call *call;
    const char *name; /* of a replica, for its messages; or NULL */
    simulation system;
    run_folder folder;
    journal log, trajectory;
    progress *display; /* which the jobs of one process share */
    cubridge_md_facts facts;
    double mass;
    int64_t least_steps; /* its set's length, to which a --resume without --steps extends it */

    checkpoint now; /* its step is always up to date, and the rest of its state once fetched */
    bool has_checkpoint, blew_up;
    int64_t saved_steps; /* those that the checkpoint on the disk had taken */
    double saved_at;     /* by seconds_now() */

    bool is_running;      /* from job_start() until it is closed */
    int64_t steps_before; /* those that it had taken then */
    int exit_status;      /* once it is closed */
} job;

static inline int64_t job_steps_taken(const job *self)
{
    return self->now.state.step - self->now.first_step;
}

static inline double job_time_after(const job *self, int64_t steps)
{
    return self->now.first_time + (double)steps * self->now.settings.dynamics.time_step;
}

static inline double job_time(const job *self)
{
    return job_time_after(self, job_steps_taken(self));
}

static inline bool job_went_well(job *self, cubridge_status status)
{
    if (*cubridge_report_text(self->system.opened.report, CUBRIDGE_WARNING))
        progress_clear(self->display);
    self->blew_up |= status == CUBRIDGE_BLOWN_UP;
    return provider_succeeded(&self->system.opened, status);
}

/* job.c: returns false for bad usage. The call has --out. */
bool job_from_options(cli_call *call, progress *display, job *self);

/* job.c: each frees what the job holds, and sets its exit status. Closing may be repeated.
 * Abandoning is for a job that did not get ready. Ending writes the results if it is `well` and has
 * no steps left, and otherwise says how to go on. */
void job_close(job *self, int exit_status);
void job_abandon(job *self);
void job_end(job *self, bool well);

/* begin.c and resume.c: each leaves the simulation ready for a step, and the folder ready for the
 * records that follow. A signal during minimisation makes job_begin() return false. */
bool job_begin(job *self);
bool job_resume(job *self);

/* begin.c: both of those call these in turn. The first creates the simulation and completes
 * `system.provenance`. The second sets its state, and the dynamics of `now`. */
bool job_create(job *self);
bool job_set_state(job *self, const cubridge_md_state *state);

/* advance.c: saves the first checkpoint of a job that is ready. One that fails, or has no steps
 * left, is ended. */
void job_start(job *self);

/* advance.c: has the running jobs take the steps that are left, or stop at a signal, and ends each.
 * Unless one fails, it ends with a checkpoint. Returns false if there is no memory to begin. */
bool jobs_advance(job *jobs, size_t count);

/* records.c: adds the log's row and the trajectory's frame, if they are due. */
typedef enum record_outcome { RECORDED, RECORD_NOT_WRITTEN, RECORD_NOT_MEASURED } record_outcome;
record_outcome job_record(job *self);
bool job_save_checkpoint(job *self);

/* records.c: fails if the current state has a force that is out of range. */
bool job_check_forces(job *self);

/* records.c: brings the counts in the trajectory's header into line with its mark. */
bool job_update_frame_counts(job *self);

/* records.c: warns if that header will be unable to hold the frames' times. */
void job_check_frame_times(const job *self);

/* results.c: if steps are left, the final files of an earlier end are set aside, so that a stopped
 * extension leaves none that a next stage would take for its end. */
bool job_retire_results(job *self);

/* results.c: writes the final files, from the state that the last checkpoint fetched. */
bool job_write_results(job *self);
const char *job_summary_json(cbr_arena *arena, const job *self);

/* results.c: the System's parameters, with the barostat's as the options have changed them. */
cbr_list job_parameters(cbr_arena *arena, const job *self);

#endif
