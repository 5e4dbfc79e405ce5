/* What cubridge.Potential calls. The public functions of inference are inline, so ctypes cannot
 * reach them. This interface is private: _potential/native.py declares it again, and the two are
 * installed together. One thread at a time may use an evaluator. */
#ifndef TOOLS_PYTHON_NATIVE_EVALUATOR_H
#define TOOLS_PYTHON_NATIVE_EVALUATOR_H

#include <cubridge/deviation.h>
#include <cubridge/infer.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct evaluator evaluator;

/* Frames of the same atoms, and where their results go. Arrays are as in cubridge_infer_args. */
typedef struct evaluator_job {
    int32_t frames, atoms;
    const double *coordinates;
    const int32_t *types;
    double *cells;    /* or NULL; a vector that is not periodic is overwritten */
    bool periodic[3]; /* along each vector of the cell */
    double *energy, *atom_energy, *force, *virial, *atom_virial;

    /* Give all of these or none. */
    double *model_energy, *model_force, *model_virial;
    cubridge_deviation *deviations; /* [frames] */
    double *atom_deviation;         /* [frames][atoms] */

    const double *force_level, *virial_level; /* as in cubridge_deviation_args */
} evaluator_job;

/* NULL if memory is short. */
EXPORTED evaluator *cubridge_python_create(void);
EXPORTED void cubridge_python_destroy(evaluator *self);

/* Call it once. The models are not kept. */
EXPORTED cubridge_status cubridge_python_open(evaluator *self, const cubridge_options *options,
                                              const cubridge_dp_model *const *models, int32_t count,
                                              const cubridge_infer_config *config);

EXPORTED cubridge_status cubridge_python_run(evaluator *self, const evaluator_job *job);

/* Those of the last opening or run; NULL past the end. */
EXPORTED const cubridge_diagnostic *cubridge_python_diagnostic(const evaluator *self, size_t index);

/* Such as "cpu" or "cuda12". The opening must have succeeded. */
EXPORTED const char *cubridge_python_provider(const evaluator *self);

/* Why the build left libcubridge_model out; empty if it did not. */
EXPORTED const char *cubridge_python_why_no_reader(void);

#endif
