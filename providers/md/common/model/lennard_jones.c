/* The atoms' Lennard-Jones parameters, the switch, and the correction for the cutoff. */
#include "providers/md/common/geometry.h"
#include "providers/md/common/model/builder.h"

enum { MAX_TYPES = 4096 };

static bool build_mixed_atoms(md_builder *builder, const cubridge_md_nonbonded *given,
                              md_nonbonded *nonbonded)
{
    int32_t count = builder->model->atom_count;
    md_lj_params *atoms = cbr_md_keep(builder, (size_t)count, sizeof *atoms);
    if (!atoms || !cbr_md_check_numbers(builder, "sigma", given->sigmas, count, 1, 0) ||
        !cbr_md_check_numbers(builder, "epsilon", given->epsilons, count, 1, 0))
        return false;
    for (int32_t i = 0; i < count; i++)
        atoms[i].mixed = mixed_atom_of(given->sigmas[i], given->epsilons[i], given->mixing);
    nonbonded->lj = atoms;
    return true;
}

static bool check_table(md_builder *builder, const cubridge_md_nonbonded *given)
{
    int32_t types = given->type_count;
    if (types < 1 || types > MAX_TYPES)
        return REJECT(builder, "there are %d types; there must be from 1 to %d", types, MAX_TYPES);
    if (!cbr_md_check_array(builder, "type", given->types, builder->model->atom_count) ||
        !cbr_md_check_numbers(builder, "c6 row", given->c6, types, types, -INFINITY) ||
        !cbr_md_check_numbers(builder, "c12 row", given->c12, types, types, -INFINITY))
        return false;
    for (int32_t atom = 0; atom < builder->model->atom_count; atom++)
        if (given->types[atom] < 0 || given->types[atom] >= types)
            return REJECT(builder, "atom %d has type %d, but the types are 0 to %d", atom,
                          given->types[atom], types - 1);
    return true;
}

static bool nearly_equal(double a, double b)
{
    return fabs(a - b) <= 1e-9 * fabs(a);
}

static bool build_table(md_builder *builder, const cubridge_md_nonbonded *given,
                        md_nonbonded *nonbonded)
{
    if (!check_table(builder, given))
        return false;
    size_t types = (size_t)given->type_count;
    md_type_pair *pairs = cbr_md_keep(builder, types * types, sizeof *pairs);
    for (size_t i = 0; pairs && i < types * types; i++) {
        size_t mirror = i % types * types + i / types;
        size_t first = i < mirror ? i : mirror;
        if (!nearly_equal(given->c6[i], given->c6[mirror]) ||
            !nearly_equal(given->c12[i], given->c12[mirror]))
            return REJECT(builder, "the table is not symmetric in types %zu and %zu", i / types,
                          i % types);
        pairs[i] = (md_type_pair){(float)given->c6[first], (float)given->c12[first]};
    }
    nonbonded->type_count = given->type_count;
    nonbonded->type_pairs = pairs;
    md_lj_params *atoms = cbr_md_keep(builder, (size_t)builder->model->atom_count, sizeof *atoms);
    for (int32_t i = 0; atoms && i < builder->model->atom_count; i++)
        atoms[i].type = given->types[i];
    nonbonded->lj = atoms;
    return pairs && atoms;
}

/* The sum of 4 epsilon sigma^power over all pairs i <= j. Expanding the mixed sigma in each atom's
 * own makes it linear in the atoms. */
static double mixed_pair_sum(const cubridge_md_nonbonded *given, int32_t count, int power)
{
    double moments[13] = {0};
    double own = 0;
    for (int32_t i = 0; i < count; i++) {
        double term = sqrt(given->epsilons[i]);
        for (int k = 0; k <= power; k++) {
            moments[k] += term;
            term *= given->sigmas[i];
        }
        own += given->epsilons[i] * pow(given->sigmas[i], power);
    }
    double all = 0;
    double weight = ldexp(1, -power);
    for (int k = 0; k <= power; k++) {
        all += weight * moments[k] * moments[power - k];
        weight *= (double)(power - k) / (k + 1);
    }
    if (given->mixing == CUBRIDGE_MD_GEOMETRIC)
        all = moments[power / 2] * moments[power / 2];
    return 2 * (all + own);
}

static double table_pair_sum(const double *table, const double *counts, size_t types)
{
    double sum = 0;
    for (size_t a = 0; a < types; a++)
        for (size_t b = 0; b < types; b++)
            sum += counts[a] * (counts[b] + (a == b)) * table[a * types + b];
    return sum / 2;
}

/* The integral of r^(2 - power) over what the cutoff and the switch leave out. */
static double missing_integral(const cubridge_md_nonbonded *given, int power)
{
    enum { INTERVALS = 2000 }; /* of Simpson's rule */
    double integral = pow(given->cutoff, 3 - power) / (power - 3);
    double width = given->cutoff - given->switch_distance;
    for (int i = 1; given->switch_distance > 0 && i <= INTERVALS; i++) {
        double s = (double)i / INTERVALS;
        double weight = i == INTERVALS ? 1 : 2 + 2 * (i % 2);
        integral += weight * width / (3 * INTERVALS) * s * s * s * (10 - 15 * s + 6 * s * s) *
                    pow(given->switch_distance + s * width, 2 - power);
    }
    return integral;
}

static bool build_dispersion(md_builder *builder, const cubridge_md_nonbonded *given,
                             md_nonbonded *nonbonded)
{
    int32_t count = builder->model->atom_count;
    double c6 = 0;
    double c12 = 0;
    if (given->mixing == CUBRIDGE_MD_TYPE_TABLE) {
        double *counts = cbr_md_scratch(builder, (size_t)given->type_count, sizeof *counts);
        if (!counts)
            return false;
        for (int32_t atom = 0; atom < count; atom++)
            counts[given->types[atom]]++;
        c6 = table_pair_sum(given->c6, counts, (size_t)given->type_count);
        c12 = table_pair_sum(given->c12, counts, (size_t)given->type_count);
    } else {
        c6 = mixed_pair_sum(given, count, 6);
        c12 = mixed_pair_sum(given, count, 12);
    }
    /* 2 pi N^2 times the mean over N (N + 1) / 2 pairs. */
    nonbonded->dispersion_by_volume =
        4 * MD_PI * count / (count + 1.0) *
        (c12 * missing_integral(given, 12) - c6 * missing_integral(given, 6));
    return true;
}

bool cbr_md_build_lennard_jones(md_builder *builder, md_nonbonded *nonbonded)
{
    const cubridge_md_nonbonded *given = &builder->nonbonded;
    if ((unsigned)given->mixing > CUBRIDGE_MD_TYPE_TABLE)
        return REJECT(builder, "the mixing rule is %d", (int)given->mixing);
    if (!(given->mixing == CUBRIDGE_MD_TYPE_TABLE ? build_table : build_mixed_atoms)(builder, given,
                                                                                     nonbonded))
        return false;
    nonbonded->mixing = given->mixing;
    nonbonded->form = given->mixing == CUBRIDGE_MD_TYPE_TABLE ? LJ_TABLED : LJ_MIXED;
    nonbonded->law.switch_start = nonbonded->law.switch_scale = 0;
    if (given->method != CUBRIDGE_MD_NO_CUTOFF && given->switch_distance > 0) {
        nonbonded->law.switch_start = (float)given->switch_distance;
        nonbonded->law.switch_scale = (float)(1 / (given->cutoff - given->switch_distance));
    }
    return !given->dispersion_correction || !nonbonded->periodic ||
           build_dispersion(builder, given, nonbonded);
}
