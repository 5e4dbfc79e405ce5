/* The parts of a step, and the removal of the centre of mass's drift. */
#ifndef PROVIDERS_MD_COMMON_MOTION_H
#define PROVIDERS_MD_COMMON_MOTION_H

#include "providers/md/common/constraints.h"
#include "providers/md/common/random.h"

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

/* A NaN is within no limit. */
CBR_INLINE bool is_within(vec3 v, double limit)
{
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

/* A step has five parts. Those between the constraints concern one atom at a time:
 *
 *     kick -- constrain velocities, for Langevin -- free move -- constrain moves -- correct
 */
CBR_INLINE bool is_langevin(const md_motion *motion)
{
    return motion->integrator == CUBRIDGE_MD_LANGEVIN_MIDDLE;
}

/* The Andersen thermostat. A constraint group collides as one, so its first atom decides. */
CBR_INLINE vec3 after_collision(const md_motion *motion, int64_t step, int32_t first_atom,
                                int32_t atom, double inverse_mass, vec3 velocity)
{
    md_random_bits bits = random_bits(motion->seed, MD_FOR_COLLISIONS, step, first_atom);
    if (uniform_of(bits.a) >= motion->collision_chance)
        return velocity;
    return normal_vector(random_bits(motion->seed, MD_FOR_REBOUNDS, step, atom),
                         (float)motion->thermal_speed * sqrtf((float)inverse_mass));
}

CBR_INLINE vec3 kicked(const md_motion *motion, vec3 velocity, vec3 drift, vec3 force,
                       double inverse_mass)
{
    return vec3_add_scaled(vec3_sub(velocity, drift), force, motion->time_step * inverse_mass);
}

CBR_INLINE vec3 thermal_noise(const md_motion *motion, int64_t step, int32_t atom,
                              double inverse_mass)
{
    if (!is_langevin(motion))
        return vec3_of(0, 0, 0);
    return normal_vector(random_bits(motion->seed, MD_FOR_THERMOSTAT, step, atom),
                         (float)motion->noise * sqrtf((float)inverse_mass));
}

/* Langevin's friction and noise change the velocity halfway through. */
CBR_INLINE vec3 free_move(const md_motion *motion, vec3 noise, vec3 *velocity)
{
    vec3 before = *velocity;
    if (!is_langevin(motion))
        return vec3_scale(before, motion->time_step);
    *velocity = vec3_add_scaled(noise, before, motion->damping);
    return vec3_scale(vec3_add(before, *velocity), 0.5 * motion->time_step);
}

CBR_INLINE vec3 corrected(const md_motion *motion, vec3 velocity, vec3 intended, vec3 move)
{
    return vec3_add_scaled(velocity, vec3_sub(move, intended), 1 / motion->time_step);
}

#endif
