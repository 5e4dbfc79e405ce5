#include "tests/providers/md/sample.h"

#include "providers/md/common/bonded.h"

#include <stdlib.h>

double uniform(sample *self, double least, double most)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return least + (most - least) * (double)(self->random >> 11) * 0x1p-53;
}

vec3 random_vector(sample *self, double size)
{
    double x = uniform(self, -size, size);
    double y = uniform(self, -size, size);
    return vec3_of(x, y, uniform(self, -size, size));
}

double map_energy(double phi, double psi)
{
    return 3 * sin(phi) + 2 * cos(psi + 0.4) + sin(phi - psi);
}

static void fill_tables(sample *self)
{
    for (int j = 0; j < MAP_POINTS; j++)
        for (int i = 0; i < MAP_POINTS; i++)
            self->map_energies[j][i] =
                map_energy(2 * M_PI * i / MAP_POINTS, 2 * M_PI * j / MAP_POINTS);
    self->map = (cubridge_md_map){MAP_POINTS, (double *)self->map_energies};
    for (int a = 0; a < TYPES; a++) {
        for (int b = 0; b < TYPES; b++) {
            self->c6[a][b] = 4e-4 * (a * b + a + b);
            self->c12[a][b] = 1e-7 * (a + b);
        }
    }
}

sample *sample_begin(cubridge_md_method method, double edge, uint64_t seed)
{
    sample *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->random = seed;
    self->nonbonded = (cubridge_md_nonbonded){
        .size = sizeof self->nonbonded,
        .method = method,
        .cutoff = 0.6,
        .solvent_dielectric = 78.3,
        .ewald_tolerance = 5e-4,
        .exclusions = (int32_t *)self->exclusions,
        .charges = self->charges,
        .sigmas = self->sigmas,
        .epsilons = self->epsilons,
        .types = self->types,
        .c6 = (double *)self->c6,
        .c12 = (double *)self->c12,
        .type_count = TYPES,
    };
    self->system = (cubridge_md_system){
        .size = sizeof self->system,
        .term_list_count = KINDS,
        .map_count = 1,
        .box = {{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}},
        .masses = self->masses,
        .nonbonded = &self->nonbonded,
        .term_lists = self->lists,
        .maps = &self->map,
        .sites = self->sites,
        .constraints = (int32_t *)self->constraints,
        .constraint_lengths = self->lengths,
    };
    for (int kind = 0; kind < KINDS; kind++)
        self->lists[kind] = (cubridge_md_term_list){(cubridge_md_term_kind)kind, 0,
                                                    self->term_atoms[kind], self->parameters[kind]};
    fill_tables(self);
    return self;
}

int32_t add_atom(sample *self, vec3 position, double mass, double charge, double sigma,
                 double epsilon)
{
    int32_t atom = self->system.atom_count++;
    assert_true(atom < MAX_ATOMS);
    self->positions[atom] = position;
    self->masses[atom] = mass;
    self->charges[atom] = charge;
    self->sigmas[atom] = sigma;
    self->epsilons[atom] = epsilon;
    self->types[atom] = atom % TYPES;
    return atom;
}

int32_t add_site(sample *self, cubridge_md_site_kind kind, int parent_count, const int32_t *parents,
                 const double *weights, size_t weight_bytes)
{
    int32_t index = self->system.site_count++;
    int32_t atom = add_atom(self, vec3_of(0, 0, 0), 0, 0, 0, 0);
    memcpy(self->parents[index], parents, (size_t)parent_count * sizeof *parents);
    memcpy(self->weights[index], weights, weight_bytes);
    self->sites[index] =
        (cubridge_md_site){kind, atom, parent_count, self->parents[index], self->weights[index]};
    return atom;
}

void add_term(sample *self, cubridge_md_term_kind kind, const int32_t *atoms,
              const double *parameters)
{
    size_t index = (size_t)self->lists[kind].count++;
    size_t atom_count = (size_t)term_atoms((int)kind),
           parameter_count = (size_t)term_parameters((int)kind);
    assert_true(index < MAX_TERMS);
    memcpy(self->term_atoms[kind] + index * atom_count, atoms, atom_count * sizeof *atoms);
    memcpy(self->parameters[kind] + index * parameter_count, parameters,
           parameter_count * sizeof *parameters);
}

void exclude(sample *self, int32_t a, int32_t b)
{
    int32_t *pair = self->exclusions[self->nonbonded.exclusion_count++];
    pair[0] = a;
    pair[1] = b;
}

static void constrain_to(sample *self, int32_t a, int32_t b, double length)
{
    int32_t index = self->system.constraint_count++;
    self->constraints[index][0] = a;
    self->constraints[index][1] = b;
    self->lengths[index] = length;
}

void constrain(sample *self, int32_t a, int32_t b)
{
    vec3 apart = vec3_sub(self->positions[a], self->positions[b]);
    constrain_to(self, a, b, sqrt(vec3_dot(apart, apart)));
}

static vec3 direction_of(vec3 v)
{
    return vec3_scale(v, 1 / sqrt(vec3_dot(v, v)));
}

static int32_t add_water(sample *self, vec3 oxygen)
{
    const double bond = 0.09572, base = 0.15139;
    vec3 up = direction_of(random_vector(self, 1));
    vec3 side = direction_of(vec3_cross(up, random_vector(self, 1)));
    vec3 middle = vec3_add_scaled(oxygen, up, sqrt(bond * bond - base * base / 4));
    int32_t first = add_atom(self, oxygen, 15.999, -0.834, 0.315061, 0.636386);
    add_atom(self, vec3_add_scaled(middle, side, base / 2), 1.008, 0.417, 0, 0);
    add_atom(self, vec3_add_scaled(middle, side, -base / 2), 1.008, 0.417, 0, 0);
    for (int i = 0; i < 3; i++) {
        constrain_to(self, first + i, first + (i + 1) % 3, i == 1 ? base : bond);
        exclude(self, first + i, first + (i + 1) % 3);
    }
    return first;
}

static vec3 lattice_point(int index, int count, double spacing)
{
    int x = index % count, y = index / count % count, z = index / count / count;
    return vec3_scale(vec3_of(x, y, z), spacing);
}

sample *sample_of_water(int count, uint64_t seed)
{
    const double spacing = 0.312;
    sample *self = sample_begin(CUBRIDGE_MD_PME, count * spacing, seed);
    self->nonbonded.dispersion_correction = true;
    for (int i = 0; i < count * count * count; i++)
        add_water(self, lattice_point(i, count, spacing));
    return self;
}

/* Eight carbons with none to four hydrogens each, and no forces among them but the terms. */
static void add_chain(sample *self, vec3 start)
{
    enum { CARBONS = 8 };
    static const vec3 arms[] = {
        {0, 0.06, 0.09}, {0, 0.06, -0.09}, {0.02, -0.1, 0.02}, {-0.1, 0, 0}};
    int32_t c = self->system.atom_count;
    for (int i = 0; i < CARBONS; i++)
        add_atom(self, vec3_add(start, vec3_of(0.11 * i, 0.06 * cos(1.9 * i), 0.06 * sin(1.9 * i))),
                 12, i % 2 ? 0.2 : -0.2, 0.3, 0.3);
    for (int i = 0; i < CARBONS; i++) {
        for (int k = 0; k < i % 5; k++) {
            int32_t h =
                add_atom(self, vec3_add(self->positions[c + i], arms[k]), 3, 0.05, 0.1, 0.05);
            constrain(self, h, c + i);
            add_term(self, CUBRIDGE_MD_ANGLE, ATOMS(h, c + i, c + i - 1), NUMBERS(1.9, 100));
        }
    }
    for (int32_t a = c; a < self->system.atom_count; a++)
        for (int32_t b = c; b < a; b++)
            exclude(self, a, b);
    for (int32_t i = c; i + 1 < c + CARBONS; i++)
        add_term(self, CUBRIDGE_MD_BOND, ATOMS(i, i + 1), NUMBERS(0.15, 5e4));
    for (int32_t i = c; i + 2 < c + CARBONS; i++)
        add_term(self, CUBRIDGE_MD_ANGLE, ATOMS(i, i + 1, i + 2), NUMBERS(2, 300));
    add_term(self, CUBRIDGE_MD_TORSION, ATOMS(c, c + 1, c + 2, c + 3), NUMBERS(3, 0.3, 2));
    add_term(self, CUBRIDGE_MD_RB_TORSION, ATOMS(c + 1, c + 2, c + 3, c + 4),
             NUMBERS(1, 2, -1, 3, 1, -2));
    add_term(self, CUBRIDGE_MD_IMPROPER, ATOMS(c + 2, c + 3, c + 4, c + 5), NUMBERS(1.2, 40));
    add_term(self, CUBRIDGE_MD_CMAP, ATOMS(c + 3, c + 4, c + 5, c + 6, c + 4, c + 5, c + 6, c + 7),
             NUMBERS(0));
    add_term(self, CUBRIDGE_MD_PAIR, ATOMS(c, c + 3), NUMBERS(-0.03, 0.3, 0.2));
    add_term(self, CUBRIDGE_MD_RESTRAINT, ATOMS(c), NUMBERS(start.x, start.y, start.z, 90, 50, 20));
}

/* As in a four-site model, the oxygen's charge moves towards the hydrogens. */
static void move_charge_to_site(sample *self, int32_t oxygen)
{
    const double weights[] = {0.8, 0.1, 0.1};
    int32_t site = add_site(self, CUBRIDGE_MD_AVERAGE_SITE, 3,
                            ATOMS(oxygen, oxygen + 1, oxygen + 2), weights, sizeof weights);
    self->charges[site] = self->charges[oxygen];
    self->charges[oxygen] = 0;
    for (int i = 0; i < 3; i++)
        exclude(self, site, oxygen + i);
}

sample *sample_of_everything(void)
{
    enum { COUNT = 4 };
    const double spacing = 0.36;
    sample *self = sample_begin(CUBRIDGE_MD_PME, COUNT * spacing, 7);
    self->system.box[1][0] = spacing;
    self->system.box[2][1] = -spacing;
    self->nonbonded.switch_distance = 0.5;
    self->nonbonded.ewald_tolerance = 2e-4;
    self->nonbonded.dispersion_correction = true;
    add_chain(self, vec3_of(0, 0, 0));
    add_atom(self, lattice_point(COUNT, COUNT, spacing), 0, 0.3, 0.3, 0.5);
    for (int i = COUNT + 1; i < COUNT * COUNT * COUNT; i++) {
        int32_t oxygen = add_water(self, lattice_point(i, COUNT, spacing));
        if (i % 8 == 0)
            move_charge_to_site(self, oxygen);
        /* Half-heavy water is not symmetric, which SETTLE cannot solve. */
        if (i % 8 == 1)
            self->masses[oxygen + 1] = 2.014;
    }
    return self;
}
