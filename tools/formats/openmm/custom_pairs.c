/* CustomNonbondedForce as Lennard-Jones: a table of type pairs, or a mixing rule if one fits. */
#include "tools/formats/openmm/custom.h"

#include <math.h>
#include <string.h>

enum { MAX_TYPES = 2048 };

/* Particles with the same parameters have one type. */
typedef struct type_table {
    size_t count;
    double *parameters; /* [count][own_count] */
    const xml_element **first_particles;
    int32_t *of_atoms;
    double *c12, *c6; /* [count][count] */
} type_table;

static void assign_types(reader *self, const custom_energy *energy, const xml_element *particles,
                         type_table *table)
{
    xml_file *file = self->file;
    size_t width = energy->own_count, atom = 0;
    table->parameters = xml_scratch(file, (MAX_TYPES + 1) * width, sizeof(double));
    table->first_particles = xml_scratch(file, MAX_TYPES + 1, sizeof *table->first_particles);
    table->of_atoms = xml_result(file, (size_t)particles->child_count, sizeof *table->of_atoms);
    XML_FOR_EACH (particle, file, particles) {
        /* The parameters go in the first free row, so the search always ends. */
        double *own = table->parameters + table->count * width;
        custom_read_own(file, energy, particle, own);
        size_t type = 0;
        while (memcmp(table->parameters + type * width, own, width * sizeof *own) != 0)
            type++;
        if (type == table->count)
            table->first_particles[table->count++] = particle;
        if (table->count > MAX_TYPES)
            refuse(self, particle, " with more than %d different particles", MAX_TYPES);
        table->of_atoms[atom++] = (int32_t)type;
    }
}

static bool nearly_equal(double a, double b)
{
    return fabs(a - b) <= 1e-12 * fabs(a);
}

static void convert_pair(reader *self, const custom_energy *energy, const type_table *table,
                         size_t first, size_t second, double term[CUSTOM_TERM_WIDTH])
{
    size_t width = energy->own_count;
    memcpy(energy->values, table->parameters + first * width, width * sizeof(double));
    memcpy(energy->values + width, table->parameters + second * width, width * sizeof(double));
    custom_convert(self, energy, table->first_particles[first > second ? first : second], term);
}

static void fill_table(reader *self, const custom_energy *energy, type_table *table)
{
    size_t count = table->count;
    table->c12 = xml_result(self->file, count * count, sizeof(double));
    table->c6 = xml_result(self->file, count * count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i && xml_ok(self->file); j++) {
            double term[CUSTOM_TERM_WIDTH], mirror[CUSTOM_TERM_WIDTH];
            convert_pair(self, energy, table, i, j, term);
            convert_pair(self, energy, table, j, i, mirror);
            if (!nearly_equal(term[0], mirror[0]) || !nearly_equal(term[1], mirror[1]))
                refuse(self, table->first_particles[i],
                       " with an energy that depends on which particle is first");
            table->c12[i * count + j] = table->c12[j * count + i] = term[0];
            table->c6[i * count + j] = table->c6[j * count + i] = term[1];
        }
}

static bool follows_rule(const type_table *table, cubridge_md_mixing rule, const double *sigmas,
                         const double *epsilons)
{
    for (size_t i = 0; i < table->count; i++)
        for (size_t j = 0; j < i; j++) {
            double sigma = rule == CUBRIDGE_MD_GEOMETRIC ? sqrt(sigmas[i] * sigmas[j])
                                                         : (sigmas[i] + sigmas[j]) / 2;
            double c6 = 4 * sqrt(epsilons[i] * epsilons[j]) * pow(sigma, 6);
            if (!nearly_equal(table->c6[i * table->count + j], c6) ||
                !nearly_equal(table->c12[i * table->count + j], c6 * pow(sigma, 6)))
                return false;
        }
    return true;
}

/* A rule spares the providers a look-up for every pair. */
static cubridge_md_mixing find_rule(const type_table *table, double *sigmas, double *epsilons)
{
    for (size_t i = 0; i < table->count; i++) {
        size_t own = i * table->count + i;
        if (!custom_sigma_epsilon(table->c12[own], table->c6[own], &sigmas[i], &epsilons[i]))
            return CUBRIDGE_MD_TYPE_TABLE;
    }
    if (follows_rule(table, CUBRIDGE_MD_GEOMETRIC, sigmas, epsilons))
        return CUBRIDGE_MD_GEOMETRIC;
    if (follows_rule(table, CUBRIDGE_MD_LORENTZ_BERTHELOT, sigmas, epsilons))
        return CUBRIDGE_MD_LORENTZ_BERTHELOT;
    return CUBRIDGE_MD_TYPE_TABLE;
}

static const double *for_each_atom(reader *self, const type_table *table, const double *by_type)
{
    size_t atoms = (size_t)self->system->md.atom_count;
    double *values = xml_result(self->file, atoms, sizeof *values);
    for (size_t i = 0; values && i < atoms; i++)
        values[i] = by_type[table->of_atoms[i]];
    return values;
}

static void set_lennard_jones(reader *self, const type_table *table, cubridge_md_nonbonded *md)
{
    double sigmas[MAX_TYPES], epsilons[MAX_TYPES];
    md->mixing = find_rule(table, sigmas, epsilons);
    if (md->mixing == CUBRIDGE_MD_TYPE_TABLE) {
        md->types = table->of_atoms;
        md->type_count = (int32_t)table->count;
        md->c12 = table->c12;
        md->c6 = table->c6;
    } else {
        md->sigmas = for_each_atom(self, table, sigmas);
        md->epsilons = for_each_atom(self, table, epsilons);
    }
}

void read_custom_nonbonded(reader *self, const xml_element *force)
{
    static const custom_type type = {.coordinates = "r",
                                     .kinds = CUSTOM_KIND(CUBRIDGE_MD_PAIR),
                                     .own_list = "PerParticleParameters",
                                     .of_pairs = true};
    xml_file *file = self->file;
    const xml_element *particles = xml_list(file, force, "Particles", "Particle");
    const xml_element *exclusions = xml_list(file, force, "Exclusions", "Exclusion");
    check_particle_count(self, particles);
    if (xml_optional(file, force, "InteractionGroups")->child_count)
        refuse(self, force, " with interaction groups");
    if (xml_optional(file, force, "ComputedValues")->child_count)
        refuse(self, force, " with computed values");

    custom_energy energy = {0};
    if (!custom_recognise(self, force, &type, &energy) ||
        !start_pair_force(self, force, exclusions, &self->custom))
        return;
    self->custom.md->dispersion_correction = xml_flag(file, force, "useLongRangeCorrection", false);
    type_table table = {0};
    assign_types(self, &energy, particles, &table);
    fill_table(self, &energy, &table);
    if (xml_ok(file))
        set_lennard_jones(self, &table, self->custom.md);
}
