/* Reads a System's particles and constraints, and hands each force to the reader of its type. */
#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

#include <float.h>
#include <string.h>

enum { MAX_FORCES = 1024 };

static void read_particles(reader *self)
{
    xml_file *file = self->file;
    const xml_element *particles = xml_list(file, file->root, "Particles", "Particle");
    if (particles->child_count < 1 || particles->child_count > CUBRIDGE_MD_MAX_ATOMS)
        xml_fail(file, particles->line, "there are %d particles, and must be from 1 to %d",
                 particles->child_count, CUBRIDGE_MD_MAX_ATOMS);
    double *masses = xml_result(file, (size_t)particles->child_count, sizeof *masses);
    self->system->md.masses = masses;
    XML_FOR_EACH (particle, file, particles)
        masses[self->system->md.atom_count++] = xml_at_least(file, particle, "mass", 0);
    read_sites(self, particles);
}

static void read_constraints(reader *self)
{
    xml_file *file = self->file;
    cubridge_md_system *md = &self->system->md;
    const xml_element *list = xml_list(file, file->root, "Constraints", "Constraint");
    int32_t *atoms = xml_result(file, (size_t)list->child_count, sizeof(int32_t[2]));
    double *lengths = xml_result(file, (size_t)list->child_count, sizeof *lengths);
    md->constraints = atoms;
    md->constraint_lengths = lengths;
    XML_FOR_EACH (item, file, list) {
        *atoms++ = read_atom(self, item, "p1");
        *atoms++ = read_atom(self, item, "p2");
        lengths[md->constraint_count++] = xml_at_least(file, item, "d", DBL_MIN);
    }
}

static void read_motion_remover(reader *self, const xml_element *force)
{
    int32_t interval = xml_count(self->file, force, "frequency");
    int32_t *in_force = &self->system->centre_of_mass_interval;
    if (*in_force && *in_force != interval)
        refuse(self, force, " twice, with different frequencies");
    *in_force = interval;
}

static void read_barostat(reader *self, const xml_element *force)
{
    xml_file *file = self->file;
    openmm_system *system = self->system;
    if (self->barostat)
        refuse(self, force, " twice");
    if (!xml_flag(file, force, "rigidScaling", true))
        refuse(self, force, " unless it scales molecules as rigid bodies");
    self->barostat = force;
    system->barostat_interval = xml_count(file, force, "frequency");
    system->barostat_pressure =
        declare_parameter(self, force, OPENMM_PRESSURE, xml_number(file, force, "pressure"));
    system->barostat_temperature = declare_parameter(self, force, OPENMM_TEMPERATURE,
                                                     xml_at_least(file, force, "temperature", 0));
}

static const struct force_type {
    const char *name;
    int32_t newest_version; /* a later one may hold something that changes the energy */
    void (*read)(reader *self, const xml_element *force);
} force_types[] = {
    {"HarmonicBondForce", 2, read_harmonic_bonds},
    {"HarmonicAngleForce", 2, read_harmonic_angles},
    {"PeriodicTorsionForce", 2, read_periodic_torsions},
    {"RBTorsionForce", 2, read_rb_torsions},
    {"CMAPTorsionForce", 2, read_cmap},
    {"NonbondedForce", 4, read_nonbonded},
    {"CustomBondForce", 3, read_custom_bonds},
    {"CustomAngleForce", 3, read_custom_angles},
    {"CustomTorsionForce", 3, read_custom_torsions},
    {"CustomExternalForce", 1, read_custom_external},
    {"CustomNonbondedForce", 3, read_custom_nonbonded},
    {"CMMotionRemover", 1, read_motion_remover},
    {"MonteCarloBarostat", 1, read_barostat},
};

static bool name_is_taken(const cbr_list *forces, const char *name)
{
    CBR_FOR_EACH (const openmm_force, force, *forces)
        if (cbr_equal(force->name, name))
            return true;
    return false;
}

static const char *own_name(const xml_element *force)
{
    const char *name = xml_find(force, "name");
    return name && *name ? name : xml_find(force, "type");
}

static const char *unique_name(reader *self, const xml_element *list, const xml_element *force)
{
    const char *stem = own_name(force), *name = stem;
    int number = 1;
    for (const xml_element *earlier = list->first_child; earlier != force; earlier = earlier->next)
        number += cbr_equal(own_name(earlier), stem);
    while (name_is_taken(&self->system->forces, name) && !self->file->tree.failed) {
        number += number == 1;
        name = cbr_format(&self->file->tree, "%s %d", stem, number++);
    }
    return cbr_copy(self->file->results, name);
}

static void read_force(reader *self, const xml_element *list, const xml_element *element)
{
    xml_file *file = self->file;
    const char *type = xml_text(file, element, "type");
    self->force = xml_result(file, 1, sizeof *self->force);
    if (!xml_ok(file))
        return;
    self->force->type = cbr_copy(file->results, type);
    self->force->name = unique_name(self, list, element);
    cbr_list_add(file->results, &self->system->forces, self->force);

    for (size_t i = 0; i < CBR_COUNT(force_types); i++) {
        if (!cbr_equal(force_types[i].name, type))
            continue;
        int32_t version = xml_count(file, element, "version");
        if (version > force_types[i].newest_version)
            refuse(self, element, " in version %d, only up to %d", version,
                   force_types[i].newest_version);
        force_types[i].read(self, element);
        return;
    }
    refuse(self, element, "%s", "");
}

static void read_forces(reader *self)
{
    xml_file *file = self->file;
    const xml_element *list = xml_list(file, file->root, "Forces", "Force");
    if (list->child_count > MAX_FORCES)
        xml_fail(file, list->line, "there are more than %d forces", MAX_FORCES);
    self->term_lists = xml_result(file, (size_t)list->child_count, sizeof *self->term_lists);
    self->system->md.term_lists = self->term_lists;
    XML_FOR_EACH (force, file, list)
        read_force(self, list, force);
    if (xml_ok(file))
        join_pair_forces(self);
    if (self->system->barostat_interval && !self->system->periodic)
        xml_fail(file, self->barostat->line, "MonteCarloBarostat needs a periodic System");
}

void read_system(xml_file *file, const openmm_state *state, const cbr_list *overrides,
                 openmm_system *system)
{
    reader self = {
        .file = file, .stated = &state->parameters, .overrides = overrides, .system = system};
    system->md.size = sizeof system->md;
    memcpy(system->md.box, state->box, sizeof state->box);
    read_box(file, self.default_box);
    read_particles(&self);
    read_constraints(&self);
    read_forces(&self);
}
