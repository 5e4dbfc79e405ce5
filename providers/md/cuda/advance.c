/* Many steps, with their barostat's trials. The host knows the schedule, and queues it without
 * waiting. After an alarm it goes on from where the device had come to. */
#include "providers/md/cuda/simulation.h"

/* After an alarm the queued steps do nothing, so this only bounds the time that is wasted. */
enum { STEPS_BETWEEN_CHECKS = 1008 };

static void queue_steps(cuda_simulation *self, const md_run *run, int64_t steps)
{
    if (run->use_graph)
        cbr_md_replay_steps(self, steps, run->barostat ? run->barostat->interval : 0);
    for (int64_t i = 0; !run->use_graph && i < steps; i++) {
        cbr_md_sort_if_due(self, 1);
        cbr_md_queue_step(self);
    }
}

static void queue_trial(cuda_simulation *self, const md_run *run)
{
    (run->use_graph ? cbr_md_replay_trial : cbr_md_queue_trial)(self);
}

static void queue_until(cuda_simulation *self, const md_run *run, int64_t last)
{
    int64_t interval = run->barostat ? run->barostat->interval : 0;
    for (int64_t step = self->progress.next_step; step < last;) {
        int64_t until_trial = interval ? interval - step % interval : INT64_MAX;
        int64_t steps = last - step < until_trial ? last - step : until_trial;
        queue_steps(self, run, steps);
        if (steps == until_trial)
            queue_trial(self, run);
        step += steps;
    }
}

/* The search within a trial can overflow too. */
static bool owes_trial(const cuda_simulation *self, const md_run *run, int64_t first)
{
    int64_t step = self->progress.next_step;
    return run->barostat && step > first && step % run->barostat->interval == 0 &&
           self->progress.tried_step != step;
}

void cbr_md_advance(cuda_simulation *self, const md_run *run, md_fault *fault)
{
    md_barostat *barostat = run->barostat ? &self->launch.trial->barostat : NULL;
    bool has_collisions = run->motion.collision_chance > 0;
    self->generation += has_collisions != self->has_collisions;
    self->has_collisions = has_collisions;
    cbr_md_set_company(self, run->allowance != 0);
    cbr_md_copy(self, self->launch.motion, &run->motion, sizeof run->motion);
    cbr_md_copy(self, barostat, run->barostat, sizeof *barostat);
    int64_t first = self->progress.next_step, last = first + run->steps;
    while (is_ok(&self->base) && fault->kind == MD_NO_FAULT &&
           (self->progress.next_step < last || owes_trial(self, run, first))) {
        int64_t step = self->progress.next_step;
        if (owes_trial(self, run, first))
            queue_trial(self, run);
        queue_until(self, run,
                    last - step < STEPS_BETWEEN_CHECKS ? last : step + STEPS_BETWEEN_CHECKS);
        if (!cbr_md_must_resume(self))
            *fault = cbr_md_last_fault(self);
    }
    if (is_box_fault(fault->kind))
        cbr_md_clear_alarms(self);
    if (barostat) {
        cbr_md_copy(self, run->barostat, barostat, sizeof *barostat);
        cbr_md_copy(self, run->box, &self->launch.space->box, sizeof *run->box);
    }
}
