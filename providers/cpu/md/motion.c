/* What changes the positions. */
#include "common/md/motion.h"
#include "common/md/sites.h"
#include "common/md/units.h"
#include "cpu/md/simulation.h"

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

CBR_INLINE void move_unit(const move *job, const md_unit *unit, int kind, int size)
{
    cpu_simulation *self = job->owner;
    vec3 forces[MD_MAX_UNIT_ATOMS], positions[MD_MAX_UNIT_ATOMS], velocities[MD_MAX_UNIT_ATOMS];
    gather_unit(unit, size, self->forces, forces);
    gather_unit(unit, size, self->positions, positions);
    gather_unit(unit, size, self->velocities, velocities);
    md_fault_kind fault =
        advance_unit(&self->model->shapes[unit->shape], kind, size, unit->atoms, job->motion,
                     self->step, job->drift, forces, positions, velocities);
    if (fault != MD_NO_FAULT)
        note_fault(self, fault, unit->atoms[0]);
    scatter_unit(unit, size, positions, self->positions);
    scatter_unit(unit, size, velocities, self->velocities);
}

static void move_units(void *context, worker_id worker)
{
    const move *job = context;
    const md_model *model = job->owner->model;
    work_share share = share_of((size_t)model->unit_count, worker);
    for (const md_unit *unit = model->units + share.begin; unit < model->units + share.end;
         unit++) {
#define MOVE(kind, size) move_unit(job, unit, kind, size)
        WITH_CONSTANT_SHAPE(&model->shapes[unit->shape], MOVE);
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
    cbr_pool_run(self->pool, self->workers, move_units, &job);
    if (!self->fault)
        cbr_md_place_sites(self);
}

void cbr_md_scale_molecules(cpu_simulation *self, double factor)
{
    const md_rows *molecules = &self->model->molecules;
    for (int32_t i = 0; i < molecules->count; i++) {
        const int32_t *atoms = molecules->items + molecules->starts[i];
        int32_t count = molecules->starts[i + 1] - molecules->starts[i];
        vec3 sum = vec3_of(0, 0, 0);
        for (int32_t k = 0; k < count; k++)
            sum = vec3_add(sum, self->positions[atoms[k]]);
        for (int32_t k = 0; k < count; k++)
            self->positions[atoms[k]] =
                vec3_add_scaled(self->positions[atoms[k]], sum, (factor - 1) / count);
    }
}
