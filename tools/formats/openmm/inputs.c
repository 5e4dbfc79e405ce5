/* What applies to inputs however they were made. */
#include "tools/formats/openmm/openmm.h"

#include "loader/base/text.h"

#define TERM_SIZE(kind, name, atoms, parameters) [kind] = {atoms, parameters},
const openmm_term_size openmm_term_sizes[] = {CUBRIDGE_MD_TERM_TABLE(TERM_SIZE)};

const openmm_parameter *openmm_find_parameter(const cbr_list *list, const char *name)
{
    CBR_FOR_EACH (const openmm_parameter, parameter, *list)
        if (cbr_equal(parameter->name, name))
            return parameter;
    return NULL;
}

void openmm_add_parameter(cbr_arena *arena, cbr_list *list, const char *name, double value)
{
    openmm_parameter *parameter = cbr_list_new(arena, list, sizeof *parameter);
    if (parameter)
        *parameter = (openmm_parameter){cbr_copy(arena, name), value};
}

const openmm_control *openmm_find_control(const char *name)
{
#define AT(member) offsetof(cubridge_md_dynamics, member)
    static const openmm_control controls[] = {
        {"AndersenTemperature", AT(temperature), "temperature", .is_of_thermostat = true},
        {"AndersenCollisionFrequency", AT(collision_frequency), "collision frequency",
         .is_of_thermostat = true},
        {"MonteCarloPressure", AT(pressure), "pressure", true},
        {"MonteCarloTemperature", AT(barostat_temperature), "temperature"},
        {"MonteCarloPressureX", AT(axis_pressures[0]), "pressure", true},
        {"MonteCarloPressureY", AT(axis_pressures[1]), "pressure", true},
        {"MonteCarloPressureZ", AT(axis_pressures[2]), "pressure", true},
        {"AnisotropicMonteCarloTemperature", AT(barostat_temperature), "temperature"},
        {"MembraneMonteCarloPressure", AT(pressure), "pressure", true},
        {"MembraneMonteCarloSurfaceTension", AT(surface_tension), "surface tension", true},
        {"MembraneMonteCarloTemperature", AT(barostat_temperature), "temperature"},
    };
    for (size_t i = 0; i < CBR_COUNT(controls); i++)
        if (cbr_equal(controls[i].name, name))
            return &controls[i];
    return NULL;
}

void openmm_free(openmm_inputs *inputs)
{
    cbr_arena_free(&inputs->arena);
    *inputs = (openmm_inputs){0};
}

double openmm_force_energy(const openmm_force *force, const cubridge_md_energies *energies)
{
    double sum = 0;
    if (force->is_nonbonded)
        sum = energies->lennard_jones + energies->dispersion + energies->coulomb +
              energies->reciprocal;
    if (force->custom >= 0)
        sum = energies->customs[force->custom];
    for (int32_t i = 0; i < force->term_list_count; i++)
        sum += energies->terms[force->first_term_list + i];
    return sum;
}
