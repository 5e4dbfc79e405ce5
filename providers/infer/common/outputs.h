/* The caller's outputs, a frame at a time. They are double, and the energies include the biases. */
#ifndef PROVIDERS_INFER_COMMON_OUTPUTS_H
#define PROVIDERS_INFER_COMMON_OUTPUTS_H

#include "providers/infer/common/layout.h"

/* The first five are the first model's. Each of the others has a row for every model. */
typedef enum infer_output {
    OUT_ENERGY,
    OUT_ATOM_ENERGY,
    OUT_FORCE,
    OUT_VIRIAL,
    OUT_ATOM_VIRIAL,
    OUT_MODEL_ENERGY,
    OUT_MODEL_FORCE,
    OUT_MODEL_VIRIAL,
    OUTPUT_COUNT
} infer_output;

/* One that is not wanted is NULL, and has no length. */
typedef struct infer_outputs {
    double *arrays[OUTPUT_COUNT];
    size_t lengths[OUTPUT_COUNT];
} infer_outputs;

/* How far a model's pass goes. Each includes those before it. */
typedef enum infer_depth {
    TO_ENERGIES,
    TO_FORCES,
    TO_VIRIAL,
    TO_ATOM_VIRIALS,
    DEPTH_COUNT
} infer_depth;

typedef struct infer_goal {
    int32_t models; /* that run: the first, or all */
    infer_depth depth;
} infer_goal;

infer_outputs cbr_frame_outputs(const cubridge_infer_args *args, int32_t models, int32_t frame);
infer_goal cbr_goal_of(const cubridge_infer_args *args, int32_t models);

/* Sets every output to `value`, from frame `first` on. The arrays are on the host. */
void cbr_fill_outputs(const cubridge_infer_args *args, int32_t models, int32_t first, double value);

#endif
