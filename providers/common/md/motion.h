/* One step of one unit, and the removal of the centre of mass's drift. */
#ifndef PROVIDERS_MD_MOTION_H
#define PROVIDERS_MD_MOTION_H

#include "common/md/constraints.h"
#include "common/md/random.h"

/* Whether the step that follows `step` completed ones begins by removing the drift. */
CBR_INLINE bool removes_drift(const md_motion *motion, int64_t step)
{
    /* The usual interval is 1, and a GPU is slow to divide 64 bits. */
    int32_t interval = motion->centre_of_mass_interval;
    return interval == 1 || (interval > 1 && step % interval == 0);
}

CBR_INLINE void add_momentum(cbr_word sum[3], double mass, vec3 velocity)
{
    double scale = mass * MD_MOMENTUM_UNITS;
    sum[0] += (cbr_word)llrint(velocity.x * scale);
    sum[1] += (cbr_word)llrint(velocity.y * scale);
    sum[2] += (cbr_word)llrint(velocity.z * scale);
}

CBR_INLINE void total_momentum(const double *masses, const vec3 *velocities, int32_t count,
                               cbr_word sum[3])
{
    sum[0] = sum[1] = sum[2] = 0;
    for (int32_t atom = 0; atom < count; atom++)
        add_momentum(sum, masses[atom], velocities[atom]);
}

CBR_INLINE vec3 drift_of(const cbr_word sum[3], const md_motion *motion)
{
    vec3 momentum =
        vec3_of((double)(long long)sum[0], (double)(long long)sum[1], (double)(long long)sum[2]);
    return vec3_scale(momentum, motion->inverse_total_mass * (1 / MD_MOMENTUM_UNITS));
}

/* False for a NaN. */
CBR_INLINE bool is_within(vec3 v, double limit)
{
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

/* Applies friction and noise halfway through the move, and returns the move. */
CBR_INLINE vec3 langevin_move(const md_motion *motion, int64_t step, int32_t atom,
                              double inverse_mass, vec3 *velocity)
{
    vec3 kick = normal_vector(random_bits(motion->seed, MD_FOR_THERMOSTAT, step, atom),
                              (float)motion->noise * sqrtf((float)inverse_mass));
    vec3 before = *velocity;
    *velocity = vec3_add_scaled(kick, before, motion->damping);
    return vec3_scale(vec3_add(before, *velocity), 0.5 * motion->time_step);
}

/* Takes the step that follows `step` completed ones, in place. The arrays have `size` entries, and
 * `atoms` holds the original indices. `drift` is first taken from the velocities. After a fault
 * the velocities mean nothing, but the positions are still finite. */
CBR_INLINE md_fault_kind advance_unit(const md_shape *shape, int kind, int size,
                                      const int32_t *atoms, const md_motion *motion, int64_t step,
                                      vec3 drift, const vec3 *forces, vec3 *positions,
                                      vec3 *velocities)
{
    double time_step = motion->time_step;
    bool langevin = motion->integrator == CUBRIDGE_MD_LANGEVIN_MIDDLE;
    UNROLLED
    for (int i = 0; i < size; i++)
        velocities[i] = vec3_add_scaled(vec3_sub(velocities[i], drift), forces[i],
                                        time_step * shape->inverse_masses[i]);
    if (langevin)
        constrain_velocities(shape, kind, size, positions, velocities);

    vec3 free_moves[MD_MAX_UNIT_ATOMS];
    vec3 moves[MD_MAX_UNIT_ATOMS];
    bool modest = true;
    UNROLLED
    for (int i = 0; i < size; i++) {
        moves[i] = free_moves[i] =
            langevin
                ? langevin_move(motion, step, atoms[i], shape->inverse_masses[i], &velocities[i])
                : vec3_scale(velocities[i], time_step);
        modest &= is_within(moves[i], MD_MAX_MOVE);
    }
    if (!modest)
        return MD_BAD_MOVE;
    if (!constrain_moves(shape, kind, size, motion->tolerance, positions, moves))
        return MD_BAD_CONSTRAINT;

    double per_time_step = 1 / time_step;
    bool in_range = true;
    UNROLLED
    for (int i = 0; i < size; i++) {
        if (size > 1)
            velocities[i] =
                vec3_add_scaled(velocities[i], vec3_sub(moves[i], free_moves[i]), per_time_step);
        positions[i] = vec3_add(positions[i], moves[i]);
        in_range &= is_within(positions[i], MD_MAX_COORDINATE);
    }
    return in_range ? MD_NO_FAULT : MD_BAD_POSITION;
}

#endif
