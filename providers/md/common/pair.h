/* Two atoms that are not excluded, in single precision. The flags of `variant` are constants where
 * this is inlined, so each loop has only the arithmetic that it needs, and no branch. */
#ifndef PROVIDERS_MD_COMMON_PAIR_H
#define PROVIDERS_MD_COMMON_PAIR_H

#include "providers/md/common/layout.h"

enum {
    WITH_SWITCH = 1,
    WITH_LONG_SERIES = 2,
    WITH_ENERGY = 4,
    WITHOUT_FORCES = 8,
    WITH_BRIEF_SERIES = 16
};

/* Each of the first four serves the laws of those before it too. The next two are for a barostat's
 * trials, and take a short series for the energy. The last two are quicker than the first two. */
enum {
    PAIRS_PLAIN = 0,
    PAIRS_SWITCHED = WITH_SWITCH,
    PAIRS_PRECISE = PAIRS_SWITCHED | WITH_LONG_SERIES,
    PAIRS_WITH_ENERGY = PAIRS_PRECISE | WITH_ENERGY,
    PAIRS_PLAIN_TRIAL = WITH_ENERGY | WITHOUT_FORCES,
    PAIRS_SWITCHED_TRIAL = PAIRS_PLAIN_TRIAL | WITH_SWITCH,
    PAIRS_BRIEF = WITH_BRIEF_SERIES,
    PAIRS_BRIEF_SWITCHED = PAIRS_BRIEF | WITH_SWITCH,
    PAIR_VARIANTS
};

CBR_INLINE int pair_variant(const md_pair_law *law, bool with_energy)
{
    bool is_weighted = law->lennard_jones_weight == 0 || law->coulomb_weight == 0;
    if (with_energy || is_weighted)
        return PAIRS_WITH_ENERGY;
    if (law->force_terms > MD_SHORT_SERIES)
        return PAIRS_PRECISE;
    return (law->switch_scale > 0 ? WITH_SWITCH : 0) |
           (law->force_terms == MD_BRIEF_SERIES ? WITH_BRIEF_SERIES : 0);
}

/* Lennard-Jones, before the switch. */
typedef struct md_lj_pair {
    float energy;
    float virial; /* -r dE/dr */
} md_lj_pair;

CBR_INLINE md_lj_pair mixed_lj(float sigma, float four_epsilon, float inv_r2)
{
    float second = sigma * sigma * inv_r2;
    float sixth = second * second * second;
    float attraction = four_epsilon * sixth;
    md_lj_pair made = {attraction * (sixth - 1), attraction * (12 * sixth - 6)};
    return made;
}

CBR_INLINE md_lj_pair type_table_lj(float c6, float c12, float inv_r2)
{
    float sixth = inv_r2 * inv_r2 * inv_r2;
    float net = c12 * sixth - c6;
    md_lj_pair made = {net * sixth, (c12 * sixth + net) * (6 * sixth)};
    return made;
}

/* The virial is 2 n r^-n times the lesser of r^-n and scale (r^-n - at_cutoff), which cross where
 * the switch starts. It is returned without the 2 n. */
CBR_INLINE md_lj_pair force_switched_power(const md_force_switch *how, float power)
{
    float rest = power - how->at_cutoff, scaled = how->scale * rest;
    bool is_switched = scaled < power;
    md_lj_pair made = {is_switched ? scaled * rest : power * power - how->shift,
                       power * (is_switched ? scaled : power)};
    return made;
}

CBR_INLINE md_lj_pair tabled_lj(const md_pair_law *law, int form, float c6, float c12, float inv_r)
{
    if (form == LJ_TABLED)
        return type_table_lj(c6, c12, inv_r * inv_r);
    float third = inv_r * (inv_r * inv_r);
    md_lj_pair repulsion = force_switched_power(&law->repulsion, third * third);
    md_lj_pair attraction = force_switched_power(&law->attraction, third);
    md_lj_pair made = {c12 * repulsion.energy - c6 * attraction.energy,
                       6 * (2 * c12 * repulsion.virial - c6 * attraction.virial)};
    return made;
}

/* Under either mixing rule, a pair's sigma is slope * (the other's part) + offset. */
CBR_INLINE float sigma_slope(float sigma_part, bool geometric)
{
    return geometric ? sigma_part : 1;
}

CBR_INLINE float sigma_offset(float sigma_part, bool geometric)
{
    return geometric ? 0 : sigma_part;
}

typedef struct md_pair {
    float f_over_r; /* the force on an atom, over its separation from the other */
    float lennard_jones, coulomb;
} md_pair;

/* The results of these two functions mean nothing beyond the cutoff, and may be NaN there. */
CBR_INLINE md_pair coulomb_alone(const md_pair_law *law, int variant, float r2, float inv_r,
                                 float charge, float other_charge)
{
    float t = variant & WITH_BRIEF_SERIES ? r2 : r2 * law->series_scale - law->series_shift;
    int terms = variant & WITH_LONG_SERIES    ? MD_LONG_SERIES
                : variant & WITH_BRIEF_SERIES ? MD_BRIEF_SERIES
                                              : MD_SHORT_SERIES;
    float smooth = sum_series(law->force_series, terms, t);
    charge *= variant == PAIRS_WITH_ENERGY ? law->coulomb_weight : 1;
    md_pair pair = {charge * other_charge * (inv_r * (inv_r * inv_r) - smooth), 0, 0};
    /* The charges' product would be rounded alike for many pairs, and those errors would add up. */
    if (variant & WITH_ENERGY)
        pair.coulomb = charge * (other_charge * (inv_r - sum_series(law->energy_series, terms, t)));
    return pair;
}

CBR_INLINE md_pair interact(const md_pair_law *law, int variant, float r2, float inv_r,
                            float charge, float other_charge, md_lj_pair lj)
{
    md_pair pair = coulomb_alone(law, variant, r2, inv_r, charge, other_charge);
    float weight = variant == PAIRS_WITH_ENERGY ? law->lennard_jones_weight : 1;
    pair.lennard_jones = weight * lj.energy;
    float virial = weight * lj.virial;
    if (variant & WITH_SWITCH) {
        float r = r2 * inv_r;
        float s = (r - law->switch_start) * law->switch_scale;
        s = s > 0 ? s : 0;
        float kept = 1 + s * s * s * (s * (15 - 6 * s) - 10);
        float fall = s * (1 - s);
        virial = virial * kept + 30 * law->switch_scale * r * fall * fall * pair.lennard_jones;
        pair.lennard_jones *= kept;
    }
    pair.f_over_r += virial * (inv_r * inv_r);
    return pair;
}

/* The minimiser caps a pair's force. One that is NaN comes of an infinite repulsion. */
CBR_INLINE float saturated_f_over_r(float f_over_r, float inv_r)
{
    float limit = (float)MD_SATURATED_FORCE * (inv_r < 1e8F ? inv_r : 1e8F);
    f_over_r = f_over_r < limit ? f_over_r : limit;
    return f_over_r > -limit ? f_over_r : -limit;
}

#endif
