/* A model file, read by libcubridge_model. That library needs HDF5, so it is loaded only now, and
 * cumd's other commands run without it. These functions print their own errors. */
#ifndef CUMD_INFER_MODEL_H
#define CUMD_INFER_MODEL_H

#include "tools/cumd/common/provider.h"
#include "tools/formats/deepmd/system/system.h"

#include <cubridge/infer.h>
#include <cubridge/model_file.h>

typedef struct loaded_model {
    const cubridge_dp_model *plain;
    cubridge_precision precision;
    deepmd_types types;
    cubridge_model_file *file;
    void (*close)(cubridge_model_file *file);
} loaded_model;

/* Free the model even if this fails. */
bool model_load(cbr_arena *arena, const char *path, loaded_model *model);
void model_free(loaded_model *model);

bool model_to_potential(const loaded_model *model, const provider *opened,
                        cubridge_precision precision, uint32_t flags,
                        cubridge_potential *potential);

#endif
