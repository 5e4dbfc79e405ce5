/* The integrator on the CPU, and all else that changes positions. A worker takes one constraint
 * group at a time through the whole step of common/motion.h, since no group depends on another. */
#include "providers/md/common/motion.h"
#include "providers/md/common/groups.h"
#include "providers/md/common/sites.h"
#include "providers/md/cpu/simulation.h"

typedef struct move {
    cpu_simulation *owner;
    const md_motion *motion;
    vec3 drift;
} move;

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

/* Takes a step in place. After a fault the velocities mean nothing, but the positions are still
 * finite. */
CBR_INLINE md_fault_kind advance_group(const move *job, const md_group *group, int kind, int size,
                                       vec3 *positions, vec3 *velocities)
{
    const cpu_simulation *self = job->owner;
    const md_motion *motion = job->motion;
    const md_shape *shape = &self->model->shapes[group->shape];
    for (int i = 0; motion->collision_chance > 0 && i < size; i++)
        velocities[i] = after_collision(motion, self->step, group->atoms[0], group->atoms[i],
                                        shape->inverse_masses[i], velocities[i]);
    for (int i = 0; i < size; i++)
        velocities[i] = kicked(motion, velocities[i], job->drift, self->forces[group->atoms[i]],
                               shape->inverse_masses[i]);
    if (is_langevin(motion))
        constrain_velocities(shape, kind, size, positions, velocities);

    vec3 intended[MD_MAX_GROUP_ATOMS], moves[MD_MAX_GROUP_ATOMS];
    for (int i = 0; i < size; i++) {
        vec3 noise = thermal_noise(motion, self->step, group->atoms[i], shape->inverse_masses[i]);
        moves[i] = intended[i] = free_move(motion, noise, &velocities[i]);
        if (!is_within(moves[i], MD_MAX_MOVE))
            return MD_BAD_MOVE;
    }
    if (!constrain_moves(shape, kind, size, motion->tolerance, positions, moves))
        return MD_BAD_CONSTRAINT;

    bool in_range = true;
    for (int i = 0; i < size; i++) {
        velocities[i] = corrected(motion, velocities[i], intended[i], moves[i]);
        positions[i] = vec3_add(positions[i], moves[i]);
        in_range &= is_within(positions[i], MD_MAX_COORDINATE);
    }
    return in_range ? MD_NO_FAULT : MD_BAD_POSITION;
}

CBR_INLINE void move_group(const move *job, const md_group *group, int kind, int size)
{
    cpu_simulation *self = job->owner;
    vec3 positions[MD_MAX_GROUP_ATOMS], velocities[MD_MAX_GROUP_ATOMS];
    gather_group(group, size, self->positions, positions);
    gather_group(group, size, self->velocities, velocities);
    md_fault_kind fault = advance_group(job, group, kind, size, positions, velocities);
    if (fault != MD_NO_FAULT)
        note_fault(self, fault, group->atoms[0]);
    scatter_group(group, size, positions, self->positions);
    scatter_group(group, size, velocities, self->velocities);
}

static void move_groups(void *context, worker_id worker)
{
    const move *job = context;
    const md_model *model = job->owner->model;
    work_share share = share_of((size_t)model->group_count, worker);
    for (const md_group *group = model->groups + share.begin; group < model->groups + share.end;
         group++) {
#define MOVE(kind, size) move_group(job, group, kind, size)
        WITH_CONSTANT_SHAPE(&model->shapes[group->shape], MOVE);
    }
}

void cbr_md_move(cpu_simulation *self, const md_motion *motion)
{
    move job = {self, motion};
    if (removes_drift(motion, self->step)) {
        cbr_word momentum[3];
        total_momentum(self->model->masses, self->velocities, self->model->atom_count, momentum);
        job.drift = drift_of(momentum, motion);
    }
    cbr_pool_run(self->pool, self->workers, move_groups, &job);
    if (!self->fault)
        cbr_md_place_sites(self);
}
