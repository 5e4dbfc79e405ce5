/* Model deviation: how far the models of an ensemble disagree, as DeePMD-kit defines it. The inputs
 * are the `model_` arrays of cubridge_infer_args. docs/infer.md has the formulas.
 *
 * Ownership: arrays are the caller's. Link with -lm.
 * Thread safety: safe.
 * Errors: none. Counts must be positive, and a NaN in the input gives NaN. */
#ifndef CUBRIDGE_DEVIATION_H
#define CUBRIDGE_DEVIATION_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The deviations of the virial's nine components, of the atoms' forces, and of the energy. The
 * virial and the energy are first divided by the number of atoms. This struct never grows. */
typedef struct cubridge_deviation {
    double max_virial, min_virial, rms_virial;
    double max_force, min_force, mean_force;
    double energy;
} cubridge_deviation;

/* One frame's results, and what to make of them. This struct never grows. */
typedef struct cubridge_deviation_args {
    int32_t models, atoms;
    const double *model_energy; /* [models] */
    const double *model_force;  /* [models][atoms][3], with ghosts' forces added to their owners' */
    const double *model_virial; /* [models][9], of the whole system */
    const int32_t *types;       /* or NULL; an atom of a negative type does not count */

    /* Unless it is NULL, each deviation is divided by the mean's magnitude plus this level. */
    const double *force_level, *virial_level;
    double *atom_deviation; /* [atoms], or NULL */
} cubridge_deviation_args;

/* The RMS distance of a vector of `width` numbers from its mean over the models. Each model's
 * vector is `stride` numbers after the last one's. `level` is as above. */
static inline double cubridge_vector_deviation(const double *first, int32_t width, int32_t models,
                                               size_t stride, const double *level)
{
    double squares = 0, mean_square = 0;
    for (const double *column = first; column < first + width; column++) {
        double mean = 0;
        for (size_t model = 0; model < (size_t)models; model++)
            mean += column[model * stride];
        mean /= models;
        mean_square += mean * mean;
        for (size_t model = 0; model < (size_t)models; model++)
            squares += (column[model * stride] - mean) * (column[model * stride] - mean);
    }
    double deviation = sqrt(squares / models);
    return level && deviation > 0 ? deviation / (sqrt(mean_square) + *level) : deviation;
}

/* Widens the range from `*least` to `*most`. Unlike fmin() and fmax(), it keeps a NaN. */
static inline void cubridge_widen_range(double value, double *least, double *most)
{
    *least = value < *least || isnan(value) ? value : *least;
    *most = value > *most || isnan(value) ? value : *most;
}

/* Sets the three figures of the virial, which is first divided by `atoms`. A code with several
 * domains sums its virials, calls this, and reduces its atoms' cubridge_vector_deviation() itself.
 */
static inline void cubridge_virial_deviation(const double *model_virial, int32_t models,
                                             double atoms, const double *level,
                                             cubridge_deviation *deviation)
{
    const double whole_level = level ? *level * atoms : 0;
    double squares = 0;
    deviation->max_virial = 0;
    deviation->min_virial = INFINITY;
    for (int component = 0; component < 9; component++) {
        double own =
            level ? cubridge_vector_deviation(model_virial + component, 1, models, 9, &whole_level)
                  : cubridge_vector_deviation(model_virial + component, 1, models, 9, NULL) / atoms;
        cubridge_widen_range(own, &deviation->min_virial, &deviation->max_virial);
        squares += own * own;
    }
    deviation->rms_virial = sqrt(squares / 9);
}

/* All is zero if no atom counts. */
static inline cubridge_deviation cubridge_frame_deviation(const cubridge_deviation_args *args)
{
    cubridge_deviation deviation = {0, 0, 0, 0, 0, 0, 0};
    double least = INFINITY, sum = 0, counted = 0;
    for (size_t atom = 0; atom < (size_t)args->atoms; atom++) {
        double own = 0;
        if (!args->types || args->types[atom] >= 0) {
            own = cubridge_vector_deviation(args->model_force + 3 * atom, 3, args->models,
                                            3 * (size_t)args->atoms, args->force_level);
            cubridge_widen_range(own, &least, &deviation.max_force);
            sum += own;
            counted++;
        }
        if (args->atom_deviation)
            args->atom_deviation[atom] = own;
    }
    if (counted > 0) {
        deviation.min_force = least;
        deviation.mean_force = sum / counted;
        deviation.energy =
            cubridge_vector_deviation(args->model_energy, 1, args->models, 1, NULL) / counted;
        cubridge_virial_deviation(args->model_virial, args->models, counted, args->virial_level,
                                  &deviation);
    }
    return deviation;
}

#ifdef __cplusplus
}
#endif
#endif
