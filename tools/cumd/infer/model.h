/* Model files, read by libcubridge_model. That library needs HDF5, so it is loaded only now, and
 * cumd's other commands run without it. These functions print their own errors. */
#ifndef CUMD_INFER_MODEL_H
#define CUMD_INFER_MODEL_H

#include "tools/cumd/common/provider.h"
#include "tools/formats/deepmd/system/system.h"

#include <cubridge/infer.h>
#include <cubridge/model_file.h>

typedef struct loaded_models {
    int32_t count;
    const cubridge_dp_model **plain;
    cubridge_precision precision; /* the highest */
    deepmd_types types;           /* of the first that has names */
    cubridge_model_file **files;
    void (*close)(cubridge_model_file *file);
} loaded_models;

/* Free the models even if this fails. */
bool models_load(cbr_arena *arena, cbr_list paths, loaded_models *models);
void models_free(loaded_models *models);

bool models_to_potential(const loaded_models *models, const provider *opened,
                         cubridge_precision precision, uint32_t flags,
                         cubridge_potential *potential);

#endif
