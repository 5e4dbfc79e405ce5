/* The models of a potential. A potential of one model is an ensemble of one. */
#ifndef PROVIDERS_INFER_COMMON_ENSEMBLE_H
#define PROVIDERS_INFER_COMMON_ENSEMBLE_H

#include "providers/infer/common/network.h"

typedef struct infer_ensemble {
    infer_network *networks; /* all of one precision, and of the same types */
    int32_t count;
    int32_t most_slots;
    double longest_cutoff;
} infer_ensemble;

/* The models are the caller's structs, of any size. Free the ensemble even if this fails. */
cubridge_status cbr_build_ensemble(const cubridge_dp_model *const *given, int32_t count,
                                   const cubridge_infer_config *config, infer_ensemble *ensemble,
                                   error_sink errors);
void cbr_free_ensemble(infer_ensemble *ensemble);

/* Whether a search for one model fills the rows as it would for the other. */
bool cbr_have_same_rows(const infer_model *one, const infer_model *other);

/* Whether the model before this one leaves the rows that it needs. */
static inline bool has_rows(const infer_ensemble *ensemble, int32_t model)
{
    const infer_network *network = &ensemble->networks[model];
    return model > 0 && cbr_have_same_rows(&network[-1].model, &network->model);
}

#endif
