/* What applies to inputs however they were made. */
#include "tools/formats/openmm/openmm.h"

void openmm_free(openmm_inputs *inputs)
{
    cbr_arena_free(&inputs->arena);
    *inputs = (openmm_inputs){0};
}

double openmm_force_energy(const openmm_force *force, const cubridge_md_energies *energies)
{
    double sum = 0;
    sum += force->parts & OPENMM_LENNARD_JONES ? energies->lennard_jones : 0;
    sum += force->parts & OPENMM_DISPERSION ? energies->dispersion : 0;
    sum += force->parts & OPENMM_COULOMB ? energies->coulomb : 0;
    sum += force->parts & OPENMM_RECIPROCAL ? energies->reciprocal : 0;
    for (int32_t i = 0; i < force->term_list_count; i++)
        sum += energies->terms[force->first_term_list + i];
    return sum;
}
