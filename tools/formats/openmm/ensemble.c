/* The forces that have no energy, and say how the System is to be run. */
#include "tools/formats/openmm/reader.h"

/* Reads an attribute that is the default of a global parameter, and of the setting that it is. */
static void read_control(reader *self, const xml_element *force, const char *key, const char *name)
{
    xml_file *file = self->file;
    const openmm_control *control = openmm_find_control(name);
    double value =
        control->may_be_negative ? xml_number(file, force, key) : xml_at_least(file, force, key, 0);
    *(double *)((char *)&self->system->dynamics + control->offset) =
        declare_parameter(self, force, name, value);
    cbr_list_add(file->results, &self->system->controls, control);
}

void read_motion_remover(reader *self, const xml_element *force)
{
    int32_t interval = xml_count(self->file, force, "frequency");
    int32_t *in_force = &self->system->dynamics.centre_of_mass_interval;
    if (*in_force && *in_force != interval)
        refuse(self, force, " twice, with different frequencies");
    *in_force = interval;
}

void read_andersen_thermostat(reader *self, const xml_element *force)
{
    if (self->system->has_thermostat)
        refuse(self, force, " twice");
    self->system->has_thermostat = true;
    read_control(self, force, "temperature", "AndersenTemperature");
    read_control(self, force, "frequency", "AndersenCollisionFrequency");
}

static cubridge_md_dynamics *start_barostat(reader *self, const xml_element *force,
                                            cubridge_md_barostat kind)
{
    cubridge_md_dynamics *dynamics = &self->system->dynamics;
    if (self->barostat)
        refuse(self, force, " beside the barostat%s", xml_place(self->file, self->barostat));
    if (!xml_flag(self->file, force, "rigidScaling", true))
        refuse(self, force, " unless it scales molecules as rigid bodies");
    self->barostat = force;
    dynamics->barostat = kind;
    dynamics->barostat_interval = xml_count(self->file, force, "frequency");
    return dynamics;
}

void read_isotropic_barostat(reader *self, const xml_element *force)
{
    start_barostat(self, force, CUBRIDGE_MD_ISOTROPIC);
    read_control(self, force, "pressure", "MonteCarloPressure");
    read_control(self, force, "temperature", "MonteCarloTemperature");
}

void read_anisotropic_barostat(reader *self, const xml_element *force)
{
    static const char *const scales[] = {"scalex", "scaley", "scalez"};
    cubridge_md_dynamics *dynamics = start_barostat(self, force, CUBRIDGE_MD_ANISOTROPIC);
    read_control(self, force, "pressurex", "MonteCarloPressureX");
    read_control(self, force, "pressurey", "MonteCarloPressureY");
    read_control(self, force, "pressurez", "MonteCarloPressureZ");
    read_control(self, force, "temperature", "AnisotropicMonteCarloTemperature");
    for (size_t axis = 0; axis < CBR_COUNT(scales); axis++)
        if (!xml_integer(self->file, force, scales[axis], 1))
            dynamics->barostat_modes |= CUBRIDGE_MD_FIXED_X << axis;
    if (dynamics->barostat_modes ==
        (CUBRIDGE_MD_FIXED_X | CUBRIDGE_MD_FIXED_Y | CUBRIDGE_MD_FIXED_Z))
        dynamics->barostat_interval = 0;
}

uint32_t openmm_membrane_modes(int64_t xy_mode, int64_t z_mode)
{
    return (xy_mode == 1 ? CUBRIDGE_MD_XY_APART : 0) | (z_mode == 1 ? CUBRIDGE_MD_FIXED_Z : 0) |
           (z_mode == 2 ? CUBRIDGE_MD_FIXED_VOLUME : 0);
}

void read_membrane_barostat(reader *self, const xml_element *force)
{
    cubridge_md_dynamics *dynamics = start_barostat(self, force, CUBRIDGE_MD_MEMBRANE);
    read_control(self, force, "pressure", "MembraneMonteCarloPressure");
    read_control(self, force, "surfaceTension", "MembraneMonteCarloSurfaceTension");
    read_control(self, force, "temperature", "MembraneMonteCarloTemperature");
    int64_t xy_mode = xml_integer(self->file, force, "xymode", 1);
    dynamics->barostat_modes =
        openmm_membrane_modes(xy_mode, xml_integer(self->file, force, "zmode", 2));
}
