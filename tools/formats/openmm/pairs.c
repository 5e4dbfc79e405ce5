/* What NonbondedForce and CustomNonbondedForce share, and how the two become one. */
#include "tools/formats/openmm/reader.h"

#include <float.h>
#include <stdlib.h>

enum { EWALD = 3, LJPME = 5 };

/* A switch may start at 0, which to a provider means that there is none. */
static const double least_switch_distance = 1e-12;

static uint64_t exclusion_key(int32_t a, int32_t b)
{
    return a < b ? (uint64_t)a << 32 | (uint64_t)b : (uint64_t)b << 32 | (uint64_t)a;
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void blame_repeat(reader *self, const xml_element *list, const int32_t *atoms, uint64_t key)
{
    int seen = 0;
    XML_FOR_EACH (item, self->file, list) {
        if (exclusion_key(atoms[0], atoms[1]) == key && seen++)
            xml_fail(self->file, item->line, "particles %d and %d have a second <%s>", atoms[0],
                     atoms[1], item->name);
        atoms += 2;
    }
}

static void read_exclusions(reader *self, const xml_element *list, pair_force *pairs)
{
    xml_file *file = self->file;
    size_t count = 0;
    int32_t *atoms = xml_result(file, (size_t)list->child_count, sizeof(int32_t[2]));
    uint64_t *keys = xml_scratch(file, (size_t)list->child_count, sizeof *keys);
    XML_FOR_EACH (item, file, list) {
        int32_t a = atoms[2 * count] = read_atom(self, item, "p1");
        int32_t b = atoms[2 * count + 1] = read_atom(self, item, "p2");
        if (a == b)
            xml_fail(file, item->line, "<%s> pairs particle %d with itself", item->name, a);
        keys[count++] = exclusion_key(a, b);
    }
    if (!xml_ok(file))
        return;
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count && xml_ok(file); i++)
        if (keys[i] == keys[i - 1])
            blame_repeat(self, list, atoms, keys[i]);
    pairs->md->exclusions = atoms;
    pairs->md->exclusion_count = list->child_count;
    pairs->sorted_exclusions = keys;
}

static void read_range(reader *self, const xml_element *force, cubridge_md_nonbonded *md)
{
    xml_file *file = self->file;
    md->cutoff = xml_at_least(file, force, "cutoff", DBL_MIN);
    if (!xml_flag(file, force, "useSwitchingFunction", false))
        return;
    double start = xml_at_least(file, force, "switchingDistance", 0);
    if (start >= md->cutoff)
        xml_fail(file, force->line, "the switch starts at %g nm, not within the cutoff of %g nm",
                 start, md->cutoff);
    md->switch_distance = start > 0 ? start : least_switch_distance;
}

bool start_pair_force(reader *self, const xml_element *force, const xml_element *exclusions,
                      pair_force *pairs)
{
    xml_file *file = self->file;
    if (pairs->element)
        refuse(self, force, " twice; the first is on line %u", pairs->element->line);
    int64_t last = pairs == &self->standard ? LJPME : CUBRIDGE_MD_CUTOFF_PERIODIC;
    int64_t method = xml_integer(file, force, "method", last);
    if (method == EWALD || method == LJPME)
        refuse(self, force, " with the method %s; use PME", method == EWALD ? "Ewald" : "LJPME");
    cubridge_md_nonbonded *md = xml_result(file, 1, sizeof *md);
    if (!xml_ok(file))
        return false;

    *pairs = (pair_force){.element = force, .force = self->force, .md = md};
    *md = (cubridge_md_nonbonded){
        .size = sizeof *md, .method = (cubridge_md_method)method, .solvent_dielectric = 1};
    if (md->method != CUBRIDGE_MD_NO_CUTOFF)
        read_range(self, force, md);
    self->system->periodic |= method_is_periodic(md->method);
    read_exclusions(self, exclusions, pairs);
    return xml_ok(file);
}

/* Returns the lowest pair that just one of the two forces excludes, or 0. */
static uint64_t first_difference(const pair_force *a, const pair_force *b)
{
    int32_t a_count = a->md->exclusion_count, b_count = b->md->exclusion_count;
    for (int32_t i = 0; i < a_count || i < b_count; i++) {
        uint64_t in_a = i < a_count ? a->sorted_exclusions[i] : UINT64_MAX;
        uint64_t in_b = i < b_count ? b->sorted_exclusions[i] : UINT64_MAX;
        if (in_a != in_b)
            return in_a < in_b ? in_a : in_b;
    }
    return 0;
}

/* A provider has one list of pairs and one Lennard-Jones term. */
static void check_compatible(reader *self)
{
    const cubridge_md_nonbonded *standard = self->standard.md, *custom = self->custom.md;
    const xml_element *where = self->custom.element;
    self->force = self->custom.force;
    if (method_is_periodic(standard->method) != method_is_periodic(custom->method) ||
        standard->cutoff != custom->cutoff)
        refuse(self, where, " unless its method and cutoff are those of the NonbondedForce");
    uint64_t pair = first_difference(&self->standard, &self->custom);
    if (pair)
        refuse(self, where,
               " unless it excludes the pairs that are exceptions of the NonbondedForce; they "
               "differ on particles %u and %u",
               (unsigned)(pair >> 32), (unsigned)(pair & UINT32_MAX));
    for (int32_t i = 0; i < self->system->md.atom_count && xml_ok(self->file); i++)
        if (standard->epsilons[i] != 0)
            refuse(self, where,
                   " while the NonbondedForce has Lennard-Jones too, as for particle %d", i);
}

static void take_lennard_jones(cubridge_md_nonbonded *md, const cubridge_md_nonbonded *custom)
{
    md->mixing = custom->mixing;
    md->switch_distance = custom->switch_distance;
    md->dispersion_correction = custom->dispersion_correction;
    md->sigmas = custom->sigmas;
    md->epsilons = custom->epsilons;
    md->types = custom->types;
    md->type_count = custom->type_count;
    md->c6 = custom->c6;
    md->c12 = custom->c12;
}

void join_pair_forces(reader *self)
{
    const pair_force *standard = &self->standard, *custom = &self->custom;
    cubridge_md_system *md = &self->system->md;
    if (standard->md && custom->md) {
        check_compatible(self);
        take_lennard_jones(standard->md, custom->md);
    } else if (custom->md) {
        custom->md->charges = xml_result(self->file, (size_t)md->atom_count, sizeof(double));
    }
    md->nonbonded = standard->md ? standard->md : custom->md;
    if (standard->md)
        standard->force->parts = OPENMM_COULOMB | OPENMM_RECIPROCAL;
    if (md->nonbonded)
        (custom->md ? custom : standard)->force->parts |= OPENMM_LENNARD_JONES | OPENMM_DISPERSION;
}
