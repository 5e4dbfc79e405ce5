/* The loop of a run, or of several together. How it divides the steps among calls changes no
 * result. */
#include "tools/cumd/run/job.h"

#include "tools/cli/timing.h"
#include "tools/cumd/run/signals.h"
#include "tools/cumd/simulation/replica.h"

#include <inttypes.h>
#include <math.h>

/* A call is long enough to keep a GPU busy, and short enough that Ctrl-C is answered promptly.
 * More jobs than this get a longer one, or each would take only a few steps in it. */
static const double SECONDS_PER_CALL = 0.25, JOBS_PER_CALL = 64;

typedef struct stepper {
    job **running;
    cubridge_md_member *members; /* one for each of those */
    size_t count;
    double steps_per_call;
    int64_t steps_made; /* by all the jobs */
} stepper;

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

static void take_steps(stepper *self)
{
    int64_t most = 0;
    for (size_t i = 0; i < self->count; i++) {
        job *each = self->running[i];
        int64_t steps = smaller(steps_to_next_event(each), (int64_t)self->steps_per_call);
        self->members[i] =
            (cubridge_md_member){&each->system.md, steps, each->system.opened.report};
        most = steps > most ? steps : most;
    }
    double start = seconds_now();
    replicas_step(self->members, self->count);

    /* Growth is limited, because a few steps may all have missed the costly ones. */
    double allowed = SECONDS_PER_CALL * fmax(1, (double)self->count / JOBS_PER_CALL);
    double fitting = (double)most * allowed / fmax(seconds_now() - start, 1e-9);
    self->steps_per_call = fmax(1, fmin(fitting, 8 * self->steps_per_call));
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

static bool checkpoint_is_due(const job *self)
{
    const run_settings *settings = &self->now.settings;
    return (settings->checkpoint_interval &&
            job_steps_taken(self) % settings->checkpoint_interval == 0) ||
           (settings->checkpoint_seconds > 0 &&
            seconds_now() - self->saved_at >= settings->checkpoint_seconds);
}

static bool should_go_on(const job *self)
{
    return job_steps_taken(self) < self->now.settings.steps && !signals_received();
}

static void say_the_pace(const job *self, int64_t steps, const char *whose)
{
    double seconds = seconds_now() - self->display->started;
    cli_say("%" PRId64 " steps%s in %s: %.1f ns/day", steps, whose,
            duration_text(&self->call->arena, seconds),
            ns_per_day(self->now.settings.dynamics.time_step, seconds / (double)steps));
}

static void stop(job *self)
{
    cli_set_subject(self->name);
    progress_clear(self->display);
    if (job_steps_taken(self) > self->steps_before)
        say_the_pace(self, job_steps_taken(self) - self->steps_before, "");
    job_end(self, job_save_checkpoint(self));
}

void job_start(job *self)
{
    cli_set_subject(self->name);
    self->is_running = true;
    self->steps_before = job_steps_taken(self);
    job_check_frame_times(self);
    /* A checkpoint comes before the first record, so a folder with records can always resume. */
    if (!job_save_checkpoint(self) || !record(self))
        job_end(self, false);
    else if (!should_go_on(self))
        stop(self);
}

/* Does what is due after a job's steps. */
static bool follow_up(job *self, const cubridge_md_member *outcome)
{
    cli_set_subject(self->name);
    if (!job_went_well(self, outcome->status))
        return false;
    self->now.state.step += outcome->steps;
    if (!record(self))
        return false;
    if (!should_go_on(self) || !checkpoint_is_due(self))
        return true;
    bool saved = job_save_checkpoint(self);
    self->saved_at = seconds_now();
    return saved;
}

/* Stops the jobs that are done, and keeps the list to those that go on. */
static void dismiss(stepper *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        job *each = self->running[i];
        if (each->is_running && !should_go_on(each))
            stop(each);
        if (each->is_running)
            self->running[kept++] = each;
    }
    self->count = kept;
    cli_set_subject(NULL);
}

static void show_progress(const stepper *self)
{
    const job *last = self->running[0];
    progress_steps steps = {.made = self->steps_made, .runs = self->count};
    for (size_t i = 0; i < self->count; i++) {
        const job *each = self->running[i];
        steps.left += (double)(each->now.settings.steps - job_steps_taken(each));
        last = job_steps_taken(each) < job_steps_taken(last) ? each : last;
    }
    steps.done = job_steps_taken(last);
    steps.total = last->now.settings.steps;
    progress_show_steps(last->display, &steps, last->now.settings.dynamics.time_step);
}

static void advance(stepper *self)
{
    take_steps(self);
    for (size_t i = 0; i < self->count; i++) {
        self->steps_made += self->members[i].status == CUBRIDGE_OK ? self->members[i].steps : 0;
        if (!follow_up(self->running[i], &self->members[i]))
            job_end(self->running[i], false);
    }
    dismiss(self);
    if (self->count && progress_is_due(self->running[0]->display))
        show_progress(self);
}

bool jobs_advance(job *jobs, size_t count)
{
    cbr_arena *arena = &jobs->call->arena;
    stepper self = {.running = cbr_alloc(arena, count, sizeof(job *)),
                    .members = cbr_alloc(arena, count, sizeof *self.members),
                    .count = count,
                    .steps_per_call = 1};
    if (!self.running || !self.members)
        return cli_fail("out of memory");
    *jobs->display = progress_start();
    for (size_t i = 0; i < count; i++) {
        self.running[i] = &jobs[i];
        jobs[i].saved_at = jobs->display->started;
    }
    dismiss(&self);
    const job *one_of_several = self.count > 1 ? self.running[0] : NULL;
    while (self.count)
        advance(&self);
    if (one_of_several && self.steps_made)
        say_the_pace(one_of_several, self.steps_made, " of all the replicas");
    return true;
}
