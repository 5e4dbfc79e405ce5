/* Gives the tuned kernels each custom force that is Lennard-Jones for all its terms or types. */
#include "providers/md/common/model/custom/drafts.h"

#include <string.h>

/* The second limit is for laws that are not tuned, of which only the zeros are of use. */
enum { MAX_TYPES = 2048, MAX_OTHER_TYPES = 256 };

/* Fails if no sigma and epsilon give the law. */
static bool as_sigma_and_epsilon(const md_law *law, double *sigma, double *epsilon)
{
    bool is_zero = law->shape == LAW_ZERO;
    *sigma = is_zero ? 0 : pow(law->c12 / law->c6, 1.0 / 6);
    *epsilon = is_zero ? 0 : law->c6 / law->c12 * law->c6 / 4;
    return is_zero || (law->shape == LAW_LENNARD_JONES && law->c12 > 0 && law->c6 > 0 &&
                       fmax(*sigma, *epsilon) <= MD_MAX_PARAMETER);
}

/* A soft core is Lennard-Jones for one value of its parameter. Whether such a list is tuned would
 * change with an update, so numbers that mean nothing are tried first. */
static bool has_the_form(md_expander *expander, int32_t parameter_count)
{
    double row[MAX_OWN_PARAMETERS];
    for (int32_t i = 0; i < parameter_count; i++)
        row[i] = 0.37 + 1 / (i + 7.3);
    expander->rows[0] = row;
    md_law_shape shape = cbr_md_recognise(expander, INFINITY).shape;
    expander->rows[0] = NULL;
    return shape == LAW_LENNARD_JONES || shape == LAW_ZERO;
}

bool cbr_md_tune_bonds(md_builder *builder, md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    size_t count = (size_t)given->count;
    md_expander expander;
    double *rows = cbr_md_scratch(builder, count, sizeof(double[3]));
    if (!rows || !cbr_md_begin_expanding(builder, draft, &expander))
        return false;
    draft->may_be_tuned = has_the_form(&expander, given->parameter_count);
    if (!draft->may_be_tuned)
        return false;
    for (int32_t i = 0; i < given->count; i++) {
        double *row = rows + 3 * (size_t)i;
        expander.rows[0] = parameters_of(draft, i);
        md_law law = cbr_md_recognise(&expander, INFINITY);
        if (!as_sigma_and_epsilon(&law, &row[1], &row[2]))
            return false;
    }
    md_model *model = builder->model;
    model->tuned_count++;
    model->term_lists[model->term_list_count++] = (md_term_list){
        .kind = CUBRIDGE_MD_PAIR,
        .count = given->count,
        .moving_count = given->count,
        .periodic = given->periodic,
        .booking = draft->booking,
        .atoms = cbr_md_keep_copy(builder, given->points, count, sizeof(int32_t[2])),
        .parameters = cbr_md_keep_copy(builder, rows, count, sizeof(double[3])),
    };
    return true;
}

bool cbr_md_find_laws(md_builder *builder, md_draft *draft)
{
    size_t types = (size_t)draft->types.count;
    md_expander expander;
    if (draft->given->set_count || types > MAX_TYPES)
        return true;
    md_law *laws = cbr_md_scratch(builder, types * types, sizeof *laws);
    if (!laws || !cbr_md_begin_expanding(builder, draft, &expander))
        return false;
    for (size_t i = 0; i < types; i++) {
        for (size_t j = 0; j <= i; j++) {
            expander.rows[0] = parameters_of(draft, draft->types.firsts[i]);
            expander.rows[1] = parameters_of(draft, draft->types.firsts[j]);
            md_law law = cbr_md_recognise(&expander, draft->cutoff);
            if (law.shape == LAW_OTHER && types > MAX_OTHER_TYPES)
                return true;
            laws[i * types + j] = laws[j * types + i] = law;
        }
    }
    draft->laws = laws;
    return true;
}

static bool nearly_equal(double a, double b)
{
    return fabs(a - b) <= 1e-12 * fabs(a);
}

/* The one shape that all pairs of types have, unless they are zero. */
static md_law common_law(const md_draft *draft)
{
    md_law common = {.shape = LAW_ZERO, .is_endless = true};
    for (int32_t i = 0; i < draft->types.count * draft->types.count; i++) {
        const md_law *law = &draft->laws[i];
        common.is_endless &= law->is_endless;
        if (law->shape == LAW_ZERO)
            continue;
        if (common.shape == LAW_ZERO) {
            common.shape = law->shape;
            common.switch_start = law->switch_start;
        }
        if (law->shape != common.shape || (law->shape == LAW_FORCE_SWITCHED &&
                                           !nearly_equal(law->switch_start, common.switch_start)))
            return (md_law){.shape = LAW_OTHER};
    }
    return common;
}

static bool follows_rule(const md_draft *draft, cubridge_md_mixing rule, const double *sigmas,
                         const double *epsilons)
{
    for (int32_t i = 0; i < draft->types.count; i++) {
        for (int32_t j = 0; j < i; j++) {
            const md_law *law = &draft->laws[i * draft->types.count + j];
            double sigma = rule == CUBRIDGE_MD_GEOMETRIC ? sqrt(sigmas[i] * sigmas[j])
                                                         : (sigmas[i] + sigmas[j]) / 2;
            double c6 = 4 * sqrt(epsilons[i] * epsilons[j]) * pow(sigma, 6);
            if (!nearly_equal(law->c6, c6) || !nearly_equal(law->c12, c6 * pow(sigma, 6)))
                return false;
        }
    }
    return true;
}

/* A rule spares the kernels a look-up for every pair. */
static cubridge_md_mixing find_rule(const md_draft *draft, double *sigmas, double *epsilons)
{
    for (int32_t i = 0; i < draft->types.count; i++)
        if (!as_sigma_and_epsilon(&draft->laws[i * draft->types.count + i], &sigmas[i],
                                  &epsilons[i]))
            return CUBRIDGE_MD_TYPE_TABLE;
    if (follows_rule(draft, CUBRIDGE_MD_GEOMETRIC, sigmas, epsilons))
        return CUBRIDGE_MD_GEOMETRIC;
    if (follows_rule(draft, CUBRIDGE_MD_LORENTZ_BERTHELOT, sigmas, epsilons))
        return CUBRIDGE_MD_LORENTZ_BERTHELOT;
    return CUBRIDGE_MD_TYPE_TABLE;
}

static const double *for_each_atom(md_builder *builder, const md_draft *draft,
                                   const double *by_type)
{
    double *values = cbr_md_scratch(builder, (size_t)draft->given->count, sizeof *values);
    for (int32_t atom = 0; values && atom < draft->given->count; atom++)
        values[atom] = by_type[draft->types.of_rows[atom]];
    return values;
}

static bool restate(md_builder *builder, const md_draft *draft, bool needs_table)
{
    cubridge_md_nonbonded *standard = &builder->nonbonded;
    double sigmas[MAX_TYPES], epsilons[MAX_TYPES];
    standard->mixing = needs_table ? CUBRIDGE_MD_TYPE_TABLE : find_rule(draft, sigmas, epsilons);
    standard->switch_distance = draft->given->switch_distance;
    standard->dispersion_correction = draft->tail_is_tuned;
    if (standard->mixing != CUBRIDGE_MD_TYPE_TABLE) {
        standard->sigmas = for_each_atom(builder, draft, sigmas);
        standard->epsilons = for_each_atom(builder, draft, epsilons);
        return builder->status == CUBRIDGE_OK;
    }
    size_t entries = (size_t)draft->types.count * (size_t)draft->types.count;
    double *c6 = cbr_md_scratch(builder, 2 * entries, sizeof *c6);
    for (size_t i = 0; c6 && i < entries; i++) {
        c6[i] = draft->laws[i].c6;
        c6[entries + i] = draft->laws[i].c12;
    }
    standard->types = draft->types.of_rows;
    standard->type_count = draft->types.count;
    standard->c6 = c6;
    standard->c12 = c6 ? c6 + entries : NULL;
    return c6 != NULL;
}

static bool same_rows(const md_csr *a, const md_csr *b)
{
    return memcmp(a->starts, b->starts, ((size_t)a->count + 1) * sizeof *a->starts) == 0 &&
           memcmp(a->items, b->items, (size_t)a->starts[a->count] * sizeof *a->items) == 0;
}

static bool has_lennard_jones(const md_builder *builder, const md_nonbonded *nonbonded)
{
    bool has = nonbonded->form != LJ_MIXED;
    for (int32_t atom = 0; !has && atom < builder->model->atom_count; atom++)
        has = builder->nonbonded.epsilons[atom] != 0 ||
              builder->offset_marks[atom] & OFFSET_LENNARD_JONES;
    return has;
}

static md_force_switch force_switch_of(double n, double start, double cutoff)
{
    md_force_switch_constants exact = cbr_md_force_switch(n, start, cutoff);
    return (md_force_switch){(float)exact.scale, (float)exact.at_cutoff, (float)exact.shift};
}

static bool adopt(md_builder *builder, md_draft *draft, const md_law *law, md_nonbonded *nonbonded)
{
    bool is_switched = law->shape == LAW_FORCE_SWITCHED;
    draft->is_tuned = true;
    builder->model->tuned_count++;
    draft->tail_is_tuned = draft->given->long_range_correction && law->is_endless;
    if (!restate(builder, draft, is_switched) || !cbr_md_build_lennard_jones(builder, nonbonded))
        return false;
    nonbonded->lennard_jones_booking = draft->booking;
    nonbonded->is_idle = false;
    if (is_switched) {
        nonbonded->form = LJ_FORCE_SWITCHED;
        nonbonded->law.repulsion = force_switch_of(6, law->switch_start, draft->cutoff);
        nonbonded->law.attraction = force_switch_of(3, law->switch_start, draft->cutoff);
    }
    return true;
}

/* The kernels have one Lennard-Jones term, for the same pairs as Coulomb's. */
bool cbr_md_adopt_lennard_jones(md_builder *builder, md_nonbonded *nonbonded)
{
    for (int32_t i = 0; i < builder->system->custom_count; i++) {
        md_draft *draft = &builder->drafts[i];
        if (!draft->laws || draft->cutoff != nonbonded->cutoff ||
            draft->given->periodic != nonbonded->periodic ||
            !same_rows(&draft->exclusions, &nonbonded->exclusions))
            continue;
        md_law law = common_law(draft);
        if (law.shape == LAW_LENNARD_JONES ||
            (law.shape == LAW_FORCE_SWITCHED && draft->given->switch_distance == 0))
            return has_lennard_jones(builder, nonbonded) || adopt(builder, draft, &law, nonbonded);
    }
    return true;
}
