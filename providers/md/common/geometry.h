/* Angles between atoms, with their gradients. Where atoms are collinear an angle has no gradient,
 * and it is given as zero. */
#ifndef PROVIDERS_MD_COMMON_GEOMETRY_H
#define PROVIDERS_MD_COMMON_GEOMETRY_H

#include "providers/md/common/vector.h"

#define MD_PI 3.14159265358979323846

/* Shorter vectors have no direction. The square is a normal number in single precision. */
#define MD_LEAST_SQUARE ((md_real)1e-30)

/* A dihedral's gradient grows without bound as one of its bond angles straightens. Below this
 * square of the angle's sine, its direction is mostly rounding error. */
#define MD_COLLINEAR ((md_real)1e-10)

CBR_INLINE md_real inverse_root(md_real x)
{
#ifdef __CUDACC__
    return rsqrtf(x);
#else
    return 1 / sqrt(x);
#endif
}

/* Returns zero for a vector that has no direction. */
CBR_INLINE md_real inverse_length(rvec a)
{
    md_real square = rvec_dot(a, a);
    return square < MD_LEAST_SQUARE ? 0 : inverse_root(square);
}

/* On a GPU, sincosf() would bring the code and the stack frame that huge angles need. */
CBR_INLINE void sine_and_cosine(md_real angle, md_real *sine, md_real *cosine)
{
#ifdef __CUDA_ARCH__
    sincospif(angle * (float)(1 / MD_PI), sine, cosine);
#else
    *sine = sin(angle);
    *cosine = cos(angle);
#endif
}

typedef struct md_angle {
    md_real value;
    rvec by_first, by_last; /* the gradients by the ends of the two arms */
} md_angle;

/* Unlike acos(), atan2() stays accurate near 0 and pi. */
CBR_INLINE md_angle angle_between(rvec first, rvec last)
{
    rvec normal = rvec_cross(first, last);
    md_real per_normal = inverse_length(normal);
    rvec axis = rvec_scale(normal, per_normal);
    md_angle angle;
    angle.value = atan2(rvec_dot(normal, axis), rvec_dot(first, last));
    angle.by_first = rvec_scale(rvec_cross(first, axis),
                                per_normal > 0 ? 1 / rvec_dot(first, first) : (md_real)0);
    angle.by_last =
        rvec_scale(rvec_cross(axis, last), per_normal > 0 ? 1 / rvec_dot(last, last) : (md_real)0);
    return angle;
}

typedef struct md_dihedral {
    md_real value;          /* from -pi to pi, and 0 for cis */
    rvec by_first, by_last; /* the gradients by the outer atoms */
    /* The outer bonds' projections on the middle one, as fractions of it. */
    md_real first_lever, last_lever;
} md_dihedral;

/* The arguments are the three bonds, each from one atom to the next. */
CBR_INLINE md_dihedral dihedral_of(rvec first, rvec middle, rvec last)
{
    rvec m = rvec_cross(first, middle);
    rvec n = rvec_cross(middle, last);
    md_real m2 = rvec_dot(m, m);
    md_real n2 = rvec_dot(n, n);
    md_real middle2 = rvec_dot(middle, middle);
    md_real per_middle = inverse_length(middle);
    md_real length = middle2 * per_middle;
    bool defined = m2 > MD_COLLINEAR * middle2 * rvec_dot(first, first) + MD_LEAST_SQUARE &&
                   n2 > MD_COLLINEAR * middle2 * rvec_dot(last, last) + MD_LEAST_SQUARE;

    md_dihedral dihedral;
    dihedral.value = defined ? atan2(length * rvec_dot(first, n), rvec_dot(m, n)) : (md_real)0;
    dihedral.by_first = rvec_scale(m, defined ? -length / m2 : (md_real)0);
    dihedral.by_last = rvec_scale(n, defined ? length / n2 : (md_real)0);
    dihedral.first_lever = rvec_dot(first, middle) * per_middle * per_middle;
    dihedral.last_lever = rvec_dot(last, middle) * per_middle * per_middle;
    return dihedral;
}

/* The forces on its four atoms, of an energy that has this `slope` by the dihedral. */
CBR_INLINE void dihedral_forces(const md_dihedral *dihedral, md_real slope, rvec *forces)
{
    forces[0] = rvec_scale(dihedral->by_first, -slope);
    forces[3] = rvec_scale(dihedral->by_last, -slope);
    rvec shared = rvec_add_scaled(rvec_scale(forces[0], dihedral->first_lever), forces[3],
                                  -dihedral->last_lever);
    forces[1] = rvec_scale(rvec_add(forces[0], shared), -1);
    forces[2] = rvec_sub(shared, forces[3]);
}

#endif
