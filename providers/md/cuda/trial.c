/* A barostat's trial, which the GPU proposes, weighs and decides alone.
 *
 *     propose -- scale -- check -- old energy -- place -- new energy -- conclude
 *
 * The trial has its own positions, space and alarms, so one that loses has nothing to undo. Both
 * energies come from the present pair list, since a trial moves the atoms far less than the list's
 * buffer. They are computed without forces, and summed into one integer. */
#include "providers/md/cuda/simulation.h"

#include <string.h>

static md_launch weighing(const cuda_simulation *self, int8_t sign)
{
    md_launch launch = self->launch;
    launch.with_energy = true;
    launch.trial_sign = sign;
    if (self->model->nonbonded)
        memcpy(launch.law.energy_series, self->model->nonbonded->trial_series,
               sizeof launch.law.energy_series);
    return launch;
}

static md_launch in_new_box(const cuda_simulation *self)
{
    md_launch launch = weighing(self, 1);
    launch.space += OF_TRIAL;
    launch.progress += OF_TRIAL;
    launch.positions = self->trial.positions;
    if (launch.list.posq)
        launch.list.posq += (size_t)OF_TRIAL * (size_t)launch.list.slot_capacity;
    return launch;
}

void cbr_md_queue_trial(cuda_simulation *self)
{
    md_launch old = weighing(self, -1), new = in_new_box(self);
    size_t atoms = (size_t)old.atom_count;
    cbr_md_queue(self, ID_md_derive_space, MAIN_BRANCH, DEFAULT_THREADS + atoms, &old);
    cbr_md_queue(self, ID_md_scale_molecules, MAIN_BRANCH, atoms, &old);
    cbr_md_queue_sites(self, new);
    cbr_md_queue(self, ID_md_check_trial, MAIN_BRANCH, atoms, &old);
    cbr_md_queue_forces(self, old, true);
    cbr_md_queue(self, ID_md_place_trial, MAIN_BRANCH, (size_t)old.list.slot_capacity, &old);
    cbr_md_queue_forces(self, new, true);
    old.first = self->gpu_chooses_cells;
    cbr_md_queue(self, ID_md_conclude_trial, MAIN_BRANCH, atoms, &old);
}
