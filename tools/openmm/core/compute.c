/* What the provider computes outside a step. */
#include "tools/openmm/core/internal.h"

#include <math.h>

/* Scripts print the energy of overlapping atoms before they minimise it, and that must not stop
 * them. */
static bool check_unless_out_of_range(omm_simulation *self, cubridge_status status,
                                      const char *result)
{
    if (omm_check(self, status))
        return true;
    omm_note_loss(self);
    if (status != CUBRIDGE_BLOWN_UP || self->provider_is_stale)
        return false;
    if (result) {
        omm_fail(self, "warning: %s NaN, since %s\n", result, self->error);
        omm_warn(self, status, self->error);
    }
    return true;
}

bool omm_forces(omm_simulation *self, uint32_t groups, double *forces)
{
    cubridge_md_evaluation job = {.size = sizeof job, .forces = forces, .skipped_groups = ~groups};
    return omm_prepare(self) &&
           check_unless_out_of_range(self, cubridge_md_evaluate(&self->md, &job, self->report),
                                     "the forces are");
}

/* The parts of the energy hold even where a force is too large for the provider's sums. */
bool omm_potential_energy(omm_simulation *self, uint32_t groups, double *energy)
{
    cubridge_md_evaluation job = {
        .size = sizeof job, .energies = &self->energies, .skipped_groups = ~groups};
    if (!omm_prepare(self) ||
        !check_unless_out_of_range(self, cubridge_md_evaluate(&self->md, &job, self->report), NULL))
        return false;
    *energy = 0;
    CBR_FOR_EACH (const openmm_force, force, self->system.forces)
        *energy += openmm_force_energy(force, &self->energies);
    return true;
}

bool omm_kinetic_energy(omm_simulation *self, const omm_integrator *integrator, double *energy)
{
    *energy = NAN;
    return omm_set_integrator(self, integrator) && omm_prepare(self) &&
           check_unless_out_of_range(self,
                                     cubridge_md_measure(&self->md, NULL, energy, self->report),
                                     "the kinetic energy is");
}

bool omm_constrain(omm_simulation *self, omm_part part)
{
    uint32_t what = part == OMM_POSITIONS ? CUBRIDGE_MD_POSITIONS : CUBRIDGE_MD_VELOCITIES;
    if (!self->system.md.constraint_count)
        return part != OMM_POSITIONS || omm_place_sites(self);
    if (!omm_prepare(self) ||
        !omm_check(self, cubridge_md_constrain(&self->md, what, self->report)))
        return false;
    self->host_is_stale = true;
    return part != OMM_POSITIONS || omm_forget_anchors(self);
}

bool omm_minimise(omm_simulation *self, cubridge_md_minimisation *minimisation)
{
    if (!omm_forget_anchors(self) || !omm_prepare(self))
        return false;
    self->host_is_stale = true;
    bool succeeded = omm_check(self, cubridge_md_minimise(&self->md, minimisation, self->report));
    self->host_is_stale = true; /* A reporter may have fetched the state on the way. */
    omm_note_loss(self);
    return succeeded;
}
