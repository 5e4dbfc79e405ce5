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
    {"CustomBondForce", 3, read_custom},
    {"CustomAngleForce", 3, read_custom},
    {"CustomTorsionForce", 3, read_custom},
    {"CustomExternalForce", 1, read_custom},
    {"CustomCompoundBondForce", 3, read_custom},
    {"CustomCentroidBondForce", 3, read_custom},
    {"CustomNonbondedForce", 3, read_custom},
    {"CMMotionRemover", 1, read_motion_remover},
    {"AndersenThermostat", 1, read_andersen_thermostat},
    {"MonteCarloBarostat", 1, read_isotropic_barostat},
    {"MonteCarloAnisotropicBarostat", 1, read_anisotropic_barostat},
    {"MonteCarloMembraneBarostat", 1, read_membrane_barostat},
};

static const struct force_type *find_force_type(const char *name)
{
    for (size_t i = 0; i < CBR_COUNT(force_types); i++)
        if (cbr_equal(force_types[i].name, name))
            return &force_types[i];
    return NULL;
}

bool openmm_reads_force(const char *type)
{
    return find_force_type(type) != NULL;
}

void read_force(reader *self, const xml_element *element)
{
    const struct force_type *type = find_force_type(self->force->type);
    if (!type) {
        refuse(self, element, "%s", "");
        return;
    }
    int32_t version = xml_count(self->file, element, "version");
    if (version > type->newest_version)
        refuse(self, element, " in version %d, only up to %d", version, type->newest_version);
    type->read(self, element);
}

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

static void add_force(reader *self, const xml_element *list, const xml_element *element)
{
    xml_file *file = self->file;
    const char *type = xml_text(file, element, "type");
    self->force = xml_result(file, 1, sizeof *self->force);
    if (!xml_ok(file))
        return;
    self->force->type = cbr_copy(file->results, type);
    self->force->name = unique_name(self, list, element);
    self->force->custom = -1;
    self->group = read_group(self, element, "forceGroup", 0);
    cbr_list_add(file->results, &self->system->forces, self->force);
    read_force(self, element);
}

static void read_forces(reader *self)
{
    xml_file *file = self->file;
    const xml_element *list = xml_list(file, file->root, "Forces", "Force");
    if (list->child_count > MAX_FORCES)
        xml_fail(file, list->line, "there are more than %d forces", MAX_FORCES);
    size_t count = (size_t)list->child_count;
    cubridge_md_system *md = &self->system->md;
    md->term_lists = self->term_lists = xml_result(file, count, sizeof *self->term_lists);
    md->term_groups = self->term_groups = xml_result(file, count, sizeof *self->term_groups);
    md->customs = self->customs = xml_result(file, count, sizeof *self->customs);
    XML_FOR_EACH (force, file, list)
        add_force(self, list, force);
    hand_over_parameters(self);
    if (self->system->dynamics.barostat_interval && !self->system->periodic)
        xml_fail(file, self->barostat->line, "%s needs a periodic System",
                 xml_find(self->barostat, "type"));
}

void read_system(xml_file *file, const openmm_state *state, const cbr_list *overrides,
                 openmm_system *system)
{
    const cbr_list none = {0};
    reader self = {.file = file,
                   .stated = state ? &state->parameters : &none,
                   .overrides = overrides ? overrides : &none,
                   .system = system};
    system->md.size = sizeof system->md;
    read_box(file, self.default_box);
    memcpy(system->md.box, state ? state->box[0] : self.default_box[0], sizeof self.default_box);
    read_particles(&self);
    read_constraints(&self);
    read_forces(&self);
}
