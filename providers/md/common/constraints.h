/* The constraints within one group, whose arrays have `size` entries. Corrections act along the
 * bonds of the old positions, as in SHAKE, and so keep momentum and angular momentum. Water is
 * solved in closed form by SETTLE, and any other group by Newton's method.
 *
 * One GPU thread solves a group, and waits for each division and root that depends on another. The
 * methods are arranged to have few of those. */
#ifndef PROVIDERS_MD_COMMON_CONSTRAINTS_H
#define PROVIDERS_MD_COMMON_CONSTRAINTS_H

#include "providers/md/common/layout.h"

enum { MD_MAX_BONDS = MD_MAX_GROUP_ATOMS - 1, MD_MAX_NEWTON_STEPS = 32 };

/* md_shape.settle, for a triangle that is symmetric about atom 0, its apex. Otherwise all are 0. */
enum {
    SETTLE_APEX_HEIGHT, /* above the centre of mass */
    SETTLE_BASE_DEPTH,  /* below it */
    SETTLE_PER_APEX_HEIGHT,
    SETTLE_BASE_SHARE /* of the mass, for each of the two atoms */
};

CBR_INLINE int bond_count(int kind, int size)
{
    return kind == MD_TRIANGLE ? 3 : size - 1;
}

CBR_INLINE int bond_tail(int kind, int bond)
{
    return kind == MD_TRIANGLE && bond == 2 ? 1 : 0;
}

CBR_INLINE int bond_head(int kind, int bond)
{
    return kind == MD_TRIANGLE && bond == 2 ? 2 : bond + 1;
}

CBR_INLINE vec3 across_bond(int kind, int bond, const vec3 *values)
{
    return vec3_sub(values[bond_head(kind, bond)], values[bond_tail(kind, bond)]);
}

/* How much `bond` changes when a unit impulse pushes the ends of `pushed` apart. */
CBR_INLINE double bond_coupling(const md_shape *shape, int kind, int bond, int pushed)
{
    int head = bond_head(kind, bond);
    int tail = bond_tail(kind, bond);
    if (bond == pushed)
        return shape->inverse_masses[head] + shape->inverse_masses[tail];
    if (head == bond_head(kind, pushed))
        return shape->inverse_masses[head];
    if (tail == bond_tail(kind, pushed))
        return shape->inverse_masses[tail];
    return -shape->inverse_masses[1]; /* a triangle's 0-1 and 1-2, which meet head to tail */
}

/* Solves matrix x = values, in place. Rows are cross-multiplied, so the only divisions come last
 * and are independent. The matrices here are nearly positive definite, and need no pivoting. */
CBR_INLINE void solve_small(int count, double matrix[MD_MAX_BONDS][MD_MAX_BONDS], double *values)
{
    UNROLLED
    for (int pivot = 0; pivot < count; pivot++) {
        UNROLLED
        for (int row = 0; row < count; row++) {
            if (row == pivot)
                continue;
            double keep = matrix[pivot][pivot];
            double take = matrix[row][pivot];
            if (row < pivot)
                matrix[row][row] *= keep;
            UNROLLED
            for (int column = pivot + 1; column < count; column++)
                matrix[row][column] = keep * matrix[row][column] - take * matrix[pivot][column];
            values[row] = keep * values[row] - take * values[pivot];
        }
    }
    UNROLLED
    for (int row = 0; row < count; row++)
        values[row] /= matrix[row][row];
}

/* Pushes `vectors` along the bonds of `positions`, so that their difference across bond k gains
 * wanted[k] in its product with directions[k]. Overwrites `wanted`. */
CBR_INLINE void push_along_bonds(const md_shape *shape, int kind, int count, const vec3 *positions,
                                 const vec3 *directions, double *wanted, vec3 *vectors)
{
    double matrix[MD_MAX_BONDS][MD_MAX_BONDS];
    UNROLLED
    for (int k = 0; k < count; k++) {
        UNROLLED
        for (int pushed = 0; pushed < count; pushed++)
            matrix[k][pushed] = bond_coupling(shape, kind, k, pushed) *
                                vec3_dot(directions[k], across_bond(kind, pushed, positions));
    }
    solve_small(count, matrix, wanted);
    UNROLLED
    for (int k = 0; k < count; k++) {
        vec3 impulse = vec3_scale(across_bond(kind, k, positions), wanted[k]);
        int head = bond_head(kind, k);
        int tail = bond_tail(kind, k);
        vectors[head] = vec3_add_scaled(vectors[head], impulse, shape->inverse_masses[head]);
        vectors[tail] = vec3_add_scaled(vectors[tail], impulse, -shape->inverse_masses[tail]);
    }
}

/* Removes the parts of the velocities that would change a constrained length. */
CBR_INLINE void constrain_velocities(const md_shape *shape, int kind, int size,
                                     const vec3 *positions, vec3 *velocities)
{
    int count = bond_count(kind, size);
    if (count < 1)
        return;
    vec3 bonds[MD_MAX_BONDS];
    double wanted[MD_MAX_BONDS];
    UNROLLED
    for (int k = 0; k < count; k++) {
        bonds[k] = across_bond(kind, k, positions);
        wanted[k] = -vec3_dot(bonds[k], across_bond(kind, k, velocities));
    }
    push_along_bonds(shape, kind, count, positions, bonds, wanted, velocities);
}

/* Newton's method treats all of a group's bonds at once. It usually takes two steps. */
CBR_INLINE bool iterate_moves(const md_shape *shape, int kind, int size, double tolerance,
                              const vec3 *positions, vec3 *moves)
{
    int count = bond_count(kind, size);
    for (int taken = 0; taken < MD_MAX_NEWTON_STEPS; taken++) {
        vec3 bonds[MD_MAX_BONDS];
        double wanted[MD_MAX_BONDS];
        bool satisfied = true;
        UNROLLED
        for (int k = 0; k < count; k++) {
            double square = shape->lengths[k] * shape->lengths[k];
            bonds[k] = vec3_add(across_bond(kind, k, positions), across_bond(kind, k, moves));
            wanted[k] = 0.5 * (square - vec3_dot(bonds[k], bonds[k]));
            satisfied &= fabs(wanted[k]) <= tolerance * square;
        }
        if (satisfied)
            return true;
        push_along_bonds(shape, kind, count, positions, bonds, wanted, moves);
    }
    return false;
}

CBR_INLINE double precise_inverse_root(double x)
{
#ifdef __CUDA_ARCH__
    return rsqrt(x);
#else
    return 1 / sqrt(x);
#endif
}

typedef struct settle_axes {
    vec3 x, y, z;
} settle_axes;

CBR_INLINE vec3 into_axes(const settle_axes *axes, vec3 v)
{
    return vec3_of(vec3_dot(v, axes->x), vec3_dot(v, axes->y), vec3_dot(v, axes->z));
}

/* The step within the plane z = 0 from `from` to (x, y) turned about z. */
CBR_INLINE vec3 step_to_turned(const settle_axes *axes, vec3 from, double x, double y,
                               double cosine, double sine)
{
    return vec3_add_scaled(vec3_scale(axes->x, x * cosine - y * sine - from.x), axes->y,
                           x * sine + y * cosine - from.y);
}

/* SETTLE, of Miyamoto and Kollman (1992). The corrections lie in the old triangle's plane. So the
 * atoms' heights above that plane decide how the new triangle tilts, and the absence of a torque
 * decides how it turns. */
CBR_INLINE bool settle_moves(const md_shape *shape, const vec3 *positions, vec3 *moves)
{
    vec3 old_b = vec3_sub(positions[1], positions[0]);
    vec3 old_c = vec3_sub(positions[2], positions[0]);
    vec3 b = vec3_add(old_b, vec3_sub(moves[1], moves[0]));
    vec3 c = vec3_add(old_c, vec3_sub(moves[2], moves[0]));
    vec3 a = vec3_scale(vec3_add(b, c), -shape->settle[SETTLE_BASE_SHARE]);

    /* From here on a, b and c are the unconstrained atoms, about their centre of mass. */
    settle_axes axes;
    axes.z = vec3_cross(old_b, old_c);
    axes.x = vec3_cross(a, axes.z);
    axes.z = vec3_scale(axes.z, precise_inverse_root(vec3_dot(axes.z, axes.z)));
    axes.x = vec3_scale(axes.x, precise_inverse_root(vec3_dot(axes.x, axes.x)));
    axes.y = vec3_cross(axes.z, axes.x);
    b = into_axes(&axes, vec3_add(a, b));
    c = into_axes(&axes, vec3_add(a, c));
    a = into_axes(&axes, a);
    old_b = into_axes(&axes, old_b);
    old_c = into_axes(&axes, old_c);

    double sin_pitch = a.z * shape->settle[SETTLE_PER_APEX_HEIGHT];
    double cos_pitch_squared = 1 - sin_pitch * sin_pitch;
    double per_cos_pitch = precise_inverse_root(cos_pitch_squared);
    double cos_pitch = cos_pitch_squared * per_cos_pitch;
    double roll = 0.5 * (b.z - c.z) * per_cos_pitch;
    double half_base = sqrt(0.25 * shape->lengths[2] * shape->lengths[2] - roll * roll);
    double a_y = shape->settle[SETTLE_APEX_HEIGHT] * cos_pitch;
    double b_y = -shape->settle[SETTLE_BASE_DEPTH] * cos_pitch - roll * sin_pitch;
    double c_y = -shape->settle[SETTLE_BASE_DEPTH] * cos_pitch + roll * sin_pitch;

    /* The turn satisfies along sin + across cos = torque. */
    double along = half_base * (old_c.x - old_b.x) + old_b.y * b_y + old_c.y * c_y;
    double across = half_base * (old_b.y - old_c.y) + old_b.x * b_y + old_c.x * c_y;
    double torque = old_b.x * b.y - old_b.y * b.x + old_c.x * c.y - old_c.y * c.x;
    double norm = along * along + across * across;
    double root = sqrt(norm - torque * torque);
    double per_norm = 1 / norm;
    double sine = (along * torque - across * root) * per_norm;
    double cosine = (across * torque + along * root) * per_norm;

    moves[0] = vec3_add(moves[0], step_to_turned(&axes, a, 0, a_y, cosine, sine));
    moves[1] = vec3_add(moves[1], step_to_turned(&axes, b, -half_base, b_y, cosine, sine));
    moves[2] = vec3_add(moves[2], step_to_turned(&axes, c, half_base, c_y, cosine, sine));
    return fabs(cosine) < 2; /* with no solution, one of the roots was NaN */
}

/* Corrects `moves` so that positions + moves keep the lengths, to a relative `tolerance`. Returns
 * false if that cannot be done, and the moves then mean nothing. */
CBR_INLINE bool constrain_moves(const md_shape *shape, int kind, int size, double tolerance,
                                const vec3 *positions, vec3 *moves)
{
    if (size < 2)
        return true;
    if (kind == MD_TRIANGLE && shape->settle[SETTLE_APEX_HEIGHT] > 0)
        return settle_moves(shape, positions, moves);
    return iterate_moves(shape, kind, size, tolerance, positions, moves);
}

#endif
