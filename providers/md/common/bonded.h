/* The energy and forces of one term. cubridge/md_system.h has the formulas.
 *
 * Differences of positions are formed in double precision. The rest is md_real, and is arranged so
 * that single precision loses nothing to cancellation. */
#ifndef PROVIDERS_MD_COMMON_BONDED_H
#define PROVIDERS_MD_COMMON_BONDED_H

#include "providers/md/common/geometry.h"
#include "providers/md/common/layout.h"

typedef struct md_term_context {
    const md_box *box; /* NULL unless the term is periodic */
    const md_map *maps;
    const double *map_coefficients;
    const md_pair_law *law;
} md_term_context;

/* The kinds are the public ones, and one of the provider's own. Each has its function in
 * evaluate_term(). */
#define MD_TERMS(X) CUBRIDGE_MD_TERM_TABLE(X) X(MD_EXCLUSION_TERM, "exclusion", 2, 2)

#define RETURN_ATOMS(id, name, atoms, parameters) \
    case id:                                      \
        return atoms;
#define RETURN_PARAMETERS(id, name, atoms, parameters) \
    case id:                                           \
        return parameters;

// NOLINTBEGIN(bugprone-branch-clone): kinds may have the same sizes
CBR_INLINE int term_atoms(int kind)
{
    switch (kind) {
    default:
        MD_TERMS(RETURN_ATOMS)
    }
}

CBR_INLINE int term_parameters(int kind)
{
    switch (kind) {
    default:
        MD_TERMS(RETURN_PARAMETERS)
    }
}
// NOLINTEND(bugprone-branch-clone)

CBR_INLINE vec3 term_separation(vec3 from, vec3 to, const md_box *box)
{
    vec3 difference = vec3_sub(to, from);
    return box ? nearest_image(box, difference) : difference;
}

CBR_INLINE rvec term_arm(vec3 from, vec3 to, const md_box *box)
{
    return to_rvec(term_separation(from, to, box));
}

CBR_INLINE md_dihedral term_dihedral(const vec3 *x, const md_box *box)
{
    return dihedral_of(term_arm(x[0], x[1], box), term_arm(x[1], x[2], box),
                       term_arm(x[2], x[3], box));
}

/* `slope_over_r` is dE/dr over r, and `arm` goes from the first atom to the second. */
CBR_INLINE void central_forces(rvec arm, md_real slope_over_r, rvec *forces)
{
    forces[0] = rvec_scale(arm, slope_over_r);
    forces[1] = rvec_scale(arm, -slope_over_r);
}

CBR_INLINE double bond_term(const vec3 *x, const double *parameters, const md_box *box,
                            rvec *forces)
{
    vec3 separation = term_separation(x[0], x[1], box);
    rvec arm = to_rvec(separation);
    md_real per_length = inverse_length(arm);
    md_real rest = (md_real)parameters[0];
    md_real stiffness = (md_real)parameters[1];

    /* r - d = (r^2 - d^2) / (r + d), which cancels in double precision and needs no root there. */
    md_real excess = (md_real)(vec3_dot(separation, separation) - parameters[0] * parameters[0]);
    md_real length = rvec_dot(arm, arm) * per_length;
    md_real stretch = rest > 0 ? excess / (length + rest) : length - rest;
    central_forces(arm, stiffness * stretch * per_length, forces);
    return stiffness * stretch * stretch / 2;
}

CBR_INLINE double angle_term(const vec3 *x, const double *parameters, const md_box *box,
                             rvec *forces)
{
    md_angle angle = angle_between(term_arm(x[1], x[0], box), term_arm(x[1], x[2], box));
    md_real bend = angle.value - (md_real)parameters[0];
    md_real slope = (md_real)parameters[1] * bend;
    forces[0] = rvec_scale(angle.by_first, -slope);
    forces[2] = rvec_scale(angle.by_last, -slope);
    forces[1] = rvec_scale(rvec_add(forces[0], forces[2]), -1);
    return slope * bend / 2;
}

CBR_INLINE double torsion_term(const vec3 *x, const double *parameters, const md_box *box,
                               rvec *forces)
{
    md_dihedral phi = term_dihedral(x, box);
    md_real periodicity = (md_real)parameters[0];
    md_real height = (md_real)parameters[2];
    md_real sine;
    md_real cosine;
    sine_and_cosine(periodicity * phi.value - (md_real)parameters[1], &sine, &cosine);
    dihedral_forces(&phi, -height * periodicity * sine, forces);
    return height * (1 + cosine);
}

CBR_INLINE double rb_torsion_term(const vec3 *x, const double *parameters, const md_box *box,
                                  rvec *forces)
{
    md_dihedral phi = term_dihedral(x, box);
    md_real sine;
    md_real cosine;
    sine_and_cosine(phi.value, &sine, &cosine);

    /* Horner's rule in cos(phi - pi), whose derivative by phi is sin(phi). */
    md_real energy = 0;
    md_real slope = 0;
    UNROLLED
    for (int n = 5; n >= 0; n--) {
        slope = energy - slope * cosine;
        energy = (md_real)parameters[n] - energy * cosine;
    }
    dihedral_forces(&phi, slope * sine, forces);
    return energy;
}

CBR_INLINE double improper_term(const vec3 *x, const double *parameters, const md_box *box,
                                rvec *forces)
{
    md_dihedral phi = term_dihedral(x, box);
    double turned = phi.value - parameters[0];
    md_real twist = (md_real)(turned - 2 * MD_PI * rint(turned * (1 / (2 * MD_PI))));
    md_real slope = (md_real)parameters[1] * twist;
    dihedral_forces(&phi, slope, forces);
    return slope * twist / 2;
}

/* Returns the patch that holds `angle`, and sets how far across it that is, from 0 to 1. */
CBR_INLINE int map_patch(md_real angle, int points, md_real *across)
{
    md_real in_grid = angle * (md_real)points * (md_real)(1 / (2 * MD_PI));
    md_real start = floor(in_grid);
    *across = in_grid - start;
    int patch = fabs(start) <= (md_real)points ? (int)start : 0; /* NaN stays within the map */
    return patch < 0 ? patch + points : smaller(patch, points - 1);
}

CBR_INLINE double cmap_term(const vec3 *x, const double *parameters, const md_term_context *context,
                            rvec *forces)
{
    md_map map = context->maps[(int)parameters[0]];
    md_dihedral phi = term_dihedral(x, context->box);
    md_dihedral psi = term_dihedral(x + 4, context->box);
    md_real u;
    md_real v;
    int patch =
        map_patch(phi.value, map.points, &u) + map.points * map_patch(psi.value, map.points, &v);
    const double *rows = context->map_coefficients + map.first_coefficient + 16 * (size_t)patch;

    md_real energy = 0;
    md_real by_u = 0;
    md_real by_v = 0;
    UNROLLED
    for (int a = 3; a >= 0; a--) {
        const double *c = rows + 4 * (size_t)a;
        md_real c1 = (md_real)c[1];
        md_real c2 = (md_real)c[2];
        md_real c3 = (md_real)c[3];
        by_u = by_u * u + energy;
        by_v = by_v * u + (3 * c3 * v + 2 * c2) * v + c1;
        energy = energy * u + ((c3 * v + c2) * v + c1) * v + (md_real)c[0];
    }
    md_real per_radian = (md_real)map.points * (md_real)(1 / (2 * MD_PI));
    dihedral_forces(&phi, by_u * per_radian, forces);
    dihedral_forces(&psi, by_v * per_radian, forces + 4);
    return energy;
}

CBR_INLINE double restraint_term(const vec3 *x, const double *parameters, const md_box *box,
                                 rvec *forces)
{
    rvec home = term_arm(x[0], vec3_of(parameters[0], parameters[1], parameters[2]), box);
    forces[0] = rvec_of((md_real)parameters[3] * home.x, (md_real)parameters[4] * home.y,
                        (md_real)parameters[5] * home.z);
    return rvec_dot(forces[0], home) / 2;
}

CBR_INLINE double pair_term(const vec3 *x, const double *parameters, const md_box *box,
                            rvec *forces)
{
    rvec arm = term_arm(x[0], x[1], box);
    md_real charges = (md_real)(parameters[0] * CUBRIDGE_MD_COULOMB);
    md_real sigma = (md_real)parameters[1];
    md_real depth = 4 * (md_real)parameters[2];

    /* Atoms that do not interact may coincide. */
    md_real per_length = charges != 0 || depth != 0 ? inverse_root(rvec_dot(arm, arm)) : (md_real)0;
    md_real ratio = depth != 0 ? sigma * per_length : (md_real)0;
    md_real cube = ratio * ratio * ratio;
    md_real sixth = cube * cube;
    md_real coulomb = charges * per_length;
    md_real f_over_r = depth * sixth * (12 * sixth - 6) + coulomb;
    central_forces(arm, -f_over_r * per_length * per_length, forces);
    return depth * sixth * (sixth - 1) + coulomb;
}

/* The integral of t^power (1 - exp(-z t^2)) / z from 0 to 1, by its series. It has ten digits up to
 * MD_SERIES_REACH. Once the loop is unrolled, the coefficients are constants. */
#define MD_SERIES_REACH ((md_real)1.5)

CBR_INLINE md_real erf_series(int power, md_real z)
{
    double inverse_factorial = 1 / 6227020800.0; /* of 13 */
    md_real sum = 0;
    UNROLLED
    for (int n = 13; n > 0; n--) {
        sum = (md_real)(inverse_factorial / (2 * n + power + 1)) - z * sum;
        inverse_factorial *= n;
    }
    return sum;
}

/* The energy is -q1 q2 erf(alpha r) / r. The closed form of its force cancels at short range, and
 * is 0 / 0 for a virtual site on top of its parent. */
CBR_INLINE double ewald_exclusion_term(const vec3 *x, const double *parameters, const md_box *box,
                                       bool with_energy, rvec *forces)
{
    const double root_pi = 1.7724538509055160273;
    rvec arm = term_arm(x[0], x[1], box);
    md_real alpha = (md_real)parameters[1];
    double scale = parameters[0] * parameters[1] * (2 * CUBRIDGE_MD_COULOMB / root_pi);
    md_real z = alpha * alpha * rvec_dot(arm, arm);

    /* Nearly all of the energy cancels against the self energy, so its leading 1 is kept exact. */
    double zeroth = 0;
    md_real second;
    if (z < MD_SERIES_REACH) {
        second = (md_real)(1.0 / 3) - z * erf_series(2, z);
        if (with_energy)
            zeroth = 1.0 - z * erf_series(0, z);
    } else {
        md_real per_root = inverse_root(z);
        md_real integral = (md_real)(root_pi / 2) * erf(z * per_root) * per_root;
        zeroth = integral;
        second = (integral - exp(-z)) * per_root * per_root / 2;
    }
    central_forces(arm, 2 * alpha * alpha * (md_real)scale * second, forces);
    return -scale * zeroth;
}

CBR_INLINE double prolate_exclusion_term(const vec3 *x, const double *parameters,
                                         const md_term_context *context, bool with_energy,
                                         rvec *forces)
{
    const md_pair_law *law = context->law;
    rvec arm = term_arm(x[0], x[1], context->box);
    double charges = parameters[0] * CUBRIDGE_MD_COULOMB;
    md_real r2 = rvec_dot(arm, arm), potential = 0, f_over_r;
    if (r2 < law->cutoff_squared) {
        float t = (float)r2 * law->series_scale - law->series_shift;
        f_over_r = sum_series(law->force_series, MD_LONG_SERIES, t);
        if (with_energy)
            potential = sum_series(law->energy_series, MD_LONG_SERIES, t);
    } else {
        potential = inverse_root(r2);
        f_over_r = potential * potential * potential;
    }
    central_forces(arm, (md_real)charges * f_over_r, forces);
    return -charges * potential;
}

/* `positions` and `forces` have an entry for each of the term's atoms. Returns the energy, which
 * means nothing unless `with_energy` is set. */
CBR_INLINE double evaluate_term(int kind, const vec3 *positions, const double *parameters,
                                const md_term_context *context, bool with_energy, rvec *forces)
{
    switch (kind) {
    case CUBRIDGE_MD_BOND:
        return bond_term(positions, parameters, context->box, forces);
    case CUBRIDGE_MD_ANGLE:
        return angle_term(positions, parameters, context->box, forces);
    case CUBRIDGE_MD_TORSION:
        return torsion_term(positions, parameters, context->box, forces);
    case CUBRIDGE_MD_RB_TORSION:
        return rb_torsion_term(positions, parameters, context->box, forces);
    case CUBRIDGE_MD_IMPROPER:
        return improper_term(positions, parameters, context->box, forces);
    case CUBRIDGE_MD_CMAP:
        return cmap_term(positions, parameters, context, forces);
    case CUBRIDGE_MD_RESTRAINT:
        return restraint_term(positions, parameters, context->box, forces);
    case CUBRIDGE_MD_PAIR:
        return pair_term(positions, parameters, context->box, forces);
    default:
        if (context->law->is_prolate)
            return prolate_exclusion_term(positions, parameters, context, with_energy, forces);
        return ewald_exclusion_term(positions, parameters, context->box, with_energy, forces);
    }
}

#endif
