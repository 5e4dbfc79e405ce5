#include "providers/infer/common/ensemble.h"

#include "providers/runtime/common/take.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAME_TYPES "give models that were trained with one type_map"

/* `named` is the first model that has names, or else the one before. */
static cubridge_status check_types(const cubridge_dp_model *named, const cubridge_dp_model *model,
                                   int32_t index, error_sink errors)
{
    if (model->type_count != named->type_count)
        return REFUSE(errors, SAME_TYPES, "model %d has %d types, but an earlier one has %d", index,
                      model->type_count, named->type_count);
    for (int32_t type = 0; named->type_names && model->type_names && type < model->type_count;
         type++)
        if (strcmp(named->type_names[type], model->type_names[type]) != 0)
            return REFUSE(errors, SAME_TYPES,
                          "type %d is %.20s in model %d, but %.20s in an earlier one", type,
                          model->type_names[type], index, named->type_names[type]);
    return CUBRIDGE_OK;
}

cubridge_status cbr_build_ensemble(const cubridge_dp_model *const *given, int32_t count,
                                   const cubridge_infer_config *config, infer_ensemble *ensemble,
                                   error_sink errors)
{
    if (!given || count < 1 || count > CUBRIDGE_DP_MAX_MODELS)
        return REFUSE(errors, "pass an array of models and its length",
                      "there are %d models; there must be from 1 to %d", given ? count : 0,
                      CUBRIDGE_DP_MAX_MODELS);
    ensemble->networks = calloc((size_t)count, sizeof *ensemble->networks);
    if (!ensemble->networks)
        return cbr_fail_to_allocate(errors, (size_t)count * sizeof(infer_network), CUBRIDGE_HOST);
    ensemble->count = count;
    cubridge_dp_model model = {0}, named = {0};
    cubridge_status status = CUBRIDGE_OK;
    for (int32_t i = 0; status == CUBRIDGE_OK && i < count; i++) {
        status = TAKE(&model, given[i], errors);
        if (status == CUBRIDGE_OK)
            status = cbr_build_network(&model, config, &ensemble->networks[i], errors);
        if (status == CUBRIDGE_OK && i > 0)
            status = check_types(&named, &model, i, errors);
        if (!named.type_names)
            named = model;
        const infer_model *built = &ensemble->networks[i].model;
        ensemble->most_slots = larger(ensemble->most_slots, built->slots);
        ensemble->longest_cutoff = fmax(ensemble->longest_cutoff, built->cutoff);
    }
    return status;
}

void cbr_free_ensemble(infer_ensemble *ensemble)
{
    for (int32_t i = 0; i < ensemble->count; i++)
        cbr_free_network(&ensemble->networks[i]);
    free(ensemble->networks);
    *ensemble = (infer_ensemble){0};
}

bool cbr_have_same_rows(const infer_model *one, const infer_model *other)
{
    bool same = one->cutoff == other->cutoff;
    for (int32_t i = 0; i < one->type_count * one->type_count; i++)
        same &= one->sections[i].size == other->sections[i].size &&
                one->sections[i].pairing == other->sections[i].pairing;
    /* An atom that has no net gets no row. */
    for (int32_t type = 0; type < one->type_count; type++)
        same &= !fitting_net(one, type)->layer_count == !fitting_net(other, type)->layer_count;
    return same;
}
