/* All that changes positions on the CPU. The integrator itself is in kernels/motion.c. */
#include "providers/md/common/motion.h"
#include "providers/md/common/sites.h"
#include "providers/md/cpu/simulation.h"

void cbr_md_place_sites(cpu_simulation *self)
{
    const md_model *model = self->model;
    for (const md_site *site = model->sites; site < model->sites + model->site_count; site++) {
        vec3 position = site_position(site, model->site_parents, model->site_weights,
                                      self->positions, &self->box);
        if (is_within(position, MD_MAX_COORDINATE))
            self->positions[site->atom] = position;
        else
            note_fault(self, MD_BAD_POSITION, site->atom);
    }
}

static void move_groups(void *context, worker_id worker)
{
    const move_job *job = context;
    job->owner->kernels.move_groups(job, share_of((size_t)job->owner->model->group_count, worker));
}

void cbr_md_move(cpu_simulation *self, const md_motion *motion)
{
    move_job job = {self, motion};
    if (removes_drift(motion, self->step)) {
        cbr_word momentum[3];
        total_momentum(self->model->masses, self->velocities, self->model->atom_count, momentum);
        job.drift = drift_of(momentum, motion);
    }
    run_job(self, move_groups, &job);
    if (!self->fault)
        cbr_md_place_sites(self);
}
