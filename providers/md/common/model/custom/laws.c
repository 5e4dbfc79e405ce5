/* Whether an expression, with numbers for its parameters, is a law that a tuned kernel has. */
#include "providers/md/common/model/custom/drafts.h"

/* A force switch's constants may have been written out with seven digits. */
#define TOLERANCE 1e-6

enum { MAX_RANGES = 16 };

static double coefficient_of(const md_power_sum *sum, double exponent)
{
    for (int i = 0; i < sum->count; i++)
        if (sum->powers[i].exponent == exponent)
            return sum->powers[i].coefficient;
    return 0;
}

static double size_at(const md_power_sum *sum, double r)
{
    double size = 0;
    for (int i = 0; i < sum->count; i++)
        size += fabs(sum->powers[i].coefficient) * pow(r, sum->powers[i].exponent);
    return size;
}

/* Both ends of a range bound the difference, if that has no power that the law lacks. */
static bool agrees(const md_power_sum *sum, const md_power_sum *law, double from, double until)
{
    md_power_sum difference = cbr_md_add_sums(*sum, law, -1);
    for (int i = 0; i < difference.count; i++)
        if (coefficient_of(law, difference.powers[i].exponent) == 0)
            return false;
    return difference.count != NO_SUM &&
           size_at(&difference, from) <= TOLERANCE * size_at(law, from) &&
           size_at(&difference, until) <= TOLERANCE * size_at(law, until);
}

md_force_switch_constants cbr_md_force_switch(double n, double start, double cutoff)
{
    return (md_force_switch_constants){.scale = 1 / (1 - pow(start / cutoff, n)),
                                       .at_cutoff = pow(cutoff, -n),
                                       .shift = pow(start * cutoff, -n)};
}

/* Adds what a force switch makes of factor r^-2n, before its start and after. */
static void add_switched(double factor, double n, double start, double cutoff, md_power_sum *before,
                         md_power_sum *after)
{
    md_force_switch_constants exact = cbr_md_force_switch(n, start, cutoff);
    double at_cutoff = exact.at_cutoff;
    const md_power_sum inner = {2, {{-2 * n, 1}, {0, -exact.shift}}};
    const md_power_sum outer = {3, {{-2 * n, 1}, {-n, -2 * at_cutoff}, {0, at_cutoff * at_cutoff}}};
    *before = cbr_md_add_sums(*before, &inner, factor);
    *after = cbr_md_add_sums(*after, &outer, factor * exact.scale);
}

static bool is_force_switched(md_expander *expander, const md_law *law, const md_power_sum *first,
                              double cutoff)
{
    md_power_sum before = {0}, after = {0};
    double start = law->switch_start;
    add_switched(law->c12, 6, start, cutoff, &before, &after);
    add_switched(-law->c6, 3, start, cutoff, &before, &after);
    if (isinf(cutoff) || !agrees(first, &before, start, start))
        return false;
    expander->until = start;
    for (int range = 0; expander->until < cutoff * (1 - 1e-12); range++) {
        expander->from = expander->until;
        md_power_sum sum = cbr_md_expand(expander);
        if (range == MAX_RANGES || !agrees(&sum, &after, start, cutoff))
            return false;
    }
    return true;
}

/* Returns how far the sum that was just found is known to hold. */
static double reach_of(md_expander *expander, const md_power_sum *first)
{
    for (int range = 0; range < MAX_RANGES && isfinite(expander->until); range++) {
        expander->from = expander->until;
        if (cbr_md_add_sums(cbr_md_expand(expander), first, -1).count != 0)
            return expander->from;
    }
    return expander->until;
}

md_law cbr_md_recognise(md_expander *expander, double cutoff)
{
    expander->from = 0;
    md_power_sum first = cbr_md_expand(expander);
    md_law law = {
        .shape = LAW_OTHER, .c12 = coefficient_of(&first, -12), .c6 = -coefficient_of(&first, -6)};
    if (first.count == NO_SUM || fmax(fabs(law.c12), fabs(law.c6)) > MD_MAX_PARAMETER)
        return law;
    law.switch_start = reach_of(expander, &first);
    law.is_endless = isinf(law.switch_start);
    if (law.switch_start < cutoff * (1 - 1e-12)) {
        if (first.count && is_force_switched(expander, &law, &first, cutoff))
            law.shape = LAW_FORCE_SWITCHED;
    } else if (first.count == (law.c12 != 0) + (law.c6 != 0)) {
        law.shape = first.count ? LAW_LENNARD_JONES : LAW_ZERO;
    }
    return law;
}
