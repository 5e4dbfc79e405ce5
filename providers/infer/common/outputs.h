/* From a backend's results to the caller's arrays, which are double and include the biases. */
#ifndef PROVIDERS_INFER_COMMON_OUTPUTS_H
#define PROVIDERS_INFER_COMMON_OUTPUTS_H

#include "providers/infer/common/backend.h"

/* Where one model's results for one frame go. Each may be NULL. */
typedef struct infer_outputs {
    double *energy, *atom_energy, *force, *virial, *atom_virial;
} infer_outputs;

/* A frame's outputs are the first model's, and then come each model's own. */
infer_outputs cbr_frame_outputs(const cubridge_infer_args *args, int32_t frame);
infer_outputs cbr_model_outputs(const cubridge_infer_args *args, int32_t frame, int32_t models,
                                int32_t model);

/* Returns the frame's energy. */
double cbr_deliver(const infer_network *network, const infer_frame *frame,
                   const infer_results *results, infer_outputs outputs);

/* Sets every output to `value`, from frame `first` on. */
void cbr_fill_outputs(const cubridge_infer_args *args, int32_t models, int32_t first, double value);

#endif
