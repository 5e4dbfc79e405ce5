/* The loop of a run. How it divides the steps among calls changes no result. */
#include "tools/cumd/run/job.h"

#include "tools/cli/timing.h"
#include "tools/cumd/run/signals.h"

#include <inttypes.h>
#include <math.h>

/* A call is long enough to keep a GPU busy, and short enough that Ctrl-C is answered promptly. */
static const double SECONDS_PER_CALL = 0.25;

typedef struct pace {
    double steps_per_call;
    double saved_at; /* by seconds_now() */
} pace;

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t steps_to_next_event(const job *self)
{
    int64_t taken = job_steps_taken(self), next = self->now.settings.steps;
    int64_t interval = self->now.settings.checkpoint_interval;
    if (self->log.interval)
        next = smaller(next, self->now.log.next);
    if (self->trajectory.interval)
        next = smaller(next, self->now.trajectory.next);
    if (interval)
        next = smaller(next, taken - taken % interval + interval);
    return next - taken;
}

static bool take_steps(job *self, pace *going)
{
    int64_t steps = smaller(steps_to_next_event(self), (int64_t)going->steps_per_call);
    double start = seconds_now();
    if (!job_went_well(self, cubridge_md_step(&self->system.md, steps, self->system.opened.report)))
        return false;
    self->now.state.step += steps;

    /* Growth is limited, because a few steps may all have missed the costly ones. */
    double fitting = (double)steps * SECONDS_PER_CALL / fmax(seconds_now() - start, 1e-9);
    going->steps_per_call = fmax(1, fmin(fitting, 8 * going->steps_per_call));
    return true;
}

static bool record(job *self)
{
    record_outcome outcome = job_record(self);
    /* The state is sound, so try to keep it. The resumed run will add the missing record. */
    if (outcome == RECORD_NOT_WRITTEN && job_steps_taken(self) > self->saved_steps &&
        !self->folder.has_moved)
        job_save_checkpoint(self);
    return outcome == RECORDED;
}

static bool checkpoint_is_due(const job *self, const pace *going)
{
    const run_settings *settings = &self->now.settings;
    return (settings->checkpoint_interval &&
            job_steps_taken(self) % settings->checkpoint_interval == 0) ||
           (settings->checkpoint_seconds > 0 &&
            seconds_now() - going->saved_at >= settings->checkpoint_seconds);
}

static bool should_go_on(const job *self)
{
    return job_steps_taken(self) < self->now.settings.steps && !signals_received();
}

static void say_the_pace(const job *self, int64_t steps)
{
    double seconds = seconds_now() - self->display.started;
    cli_say("%" PRId64 " steps in %s: %.1f ns/day", steps,
            duration_text(&self->call->arena, seconds),
            ns_per_day(self->now.settings.dynamics.time_step, seconds / (double)steps));
}

bool job_advance(job *self)
{
    job_check_frame_times(self);
    /* A checkpoint comes before the first record, so a folder with records can always resume. */
    if (!job_save_checkpoint(self) || !record(self))
        return false;
    const run_settings *settings = &self->now.settings;
    int64_t before = job_steps_taken(self);
    pace going = {.steps_per_call = 1, .saved_at = seconds_now()};
    self->display = progress_start();

    while (should_go_on(self)) {
        if (!take_steps(self, &going) || !record(self))
            return false;
        if (should_go_on(self) && checkpoint_is_due(self, &going)) {
            if (!job_save_checkpoint(self))
                return false;
            going.saved_at = seconds_now();
        }
        if (progress_is_due(&self->display))
            progress_show_steps(&self->display, before, job_steps_taken(self), settings->steps,
                                settings->dynamics.time_step);
    }
    progress_clear(&self->display);
    if (job_steps_taken(self) > before)
        say_the_pace(self, job_steps_taken(self) - before);
    return job_save_checkpoint(self);
}
