/* A barostat's trial on the CPU. It searches anew in each box, which costs little beside the two
 * energies. */
#include "providers/md/cpu/simulation.h"

static double summed_energy(cpu_simulation *self)
{
    md_sums sums = {.terms = self->trial_energies};
    cbr_md_forces(self, &sums);
    double total = sums.lennard_jones + sums.coulomb + sums.mesh;
    for (int32_t i = 0; i < summed_energy_count(self->model); i++)
        total += sums.terms[i];
    return total;
}

static void scale_molecules(cpu_simulation *self, vec3 scale)
{
    const md_csr *molecules = &self->model->molecules;
    for (int32_t i = 0; i < molecules->count; i++) {
        const int32_t *atoms = molecules->items + molecules->starts[i];
        int32_t count = molecules->starts[i + 1] - molecules->starts[i];
        vec3 sum = vec3_of(0, 0, 0);
        for (int32_t k = 0; k < count; k++)
            sum = vec3_add(sum, self->positions[atoms[k]]);
        vec3 shift = stretched(
            sum, vec3_of((scale.x - 1) / count, (scale.y - 1) / count, (scale.z - 1) / count));
        for (int32_t k = 0; k < count; k++)
            self->positions[atoms[k]] = vec3_add(self->positions[atoms[k]], shift);
    }
}

/* A trial whose forces are out of range loses. */
void cbr_md_try_volume(cpu_simulation *self, md_barostat *barostat)
{
    const md_box old_box = self->box;
    const md_proposal proposal = propose_volume(barostat, &old_box, self->step);
    size_t bytes = (size_t)self->model->atom_count * sizeof(vec3);
    double before = summed_energy(self);
    if (proposal.fault != MD_NO_FAULT)
        note_fault(self, proposal.fault, 0);
    if (self->fault || !is_ok(&self->base))
        return;

    memcpy(self->saved_positions, self->positions, bytes);
    self->box = proposal.box;
    scale_molecules(self, proposal.scale);
    cbr_md_place_sites(self);
    cbr_md_search(self);
    if (!is_ok(&self->base))
        return;
    bool accepted = summed_energy(self) - before < proposal.allowance && !self->fault;
    record_trial(barostat, &proposal, accepted);
    self->fault = 0;
    if (accepted)
        return;
    memcpy(self->positions, self->saved_positions, bytes);
    self->box = old_box;
    cbr_md_search(self);
}
