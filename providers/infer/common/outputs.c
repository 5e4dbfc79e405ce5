#include "providers/infer/common/outputs.h"

#include "providers/assemble/common/layout.h"

infer_outputs cbr_frame_outputs(const cubridge_infer_args *args, int32_t models, int32_t frame)
{
    size_t atoms = (size_t)args->nall, rows = (size_t)models;
    const struct {
        double *array;
        size_t length;
    } all[OUTPUT_COUNT] = {
        [OUT_ENERGY] = {args->energy, 1},
        [OUT_ATOM_ENERGY] = {args->atom_energy, (size_t)args->nloc},
        [OUT_FORCE] = {args->force, FORCE_VALUES * atoms},
        [OUT_VIRIAL] = {args->virial, VIRIAL_VALUES},
        [OUT_ATOM_VIRIAL] = {args->atom_virial, VIRIAL_VALUES * atoms},
        [OUT_MODEL_ENERGY] = {args->model_energy, rows},
        [OUT_MODEL_FORCE] = {args->model_force, rows * FORCE_VALUES * atoms},
        [OUT_MODEL_VIRIAL] = {args->model_virial, rows * VIRIAL_VALUES},
    };
    infer_outputs outputs = {0};
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (all[i].array && all[i].length) {
            outputs.arrays[i] = all[i].array + (size_t)frame * all[i].length;
            outputs.lengths[i] = all[i].length;
        }
    }
    return outputs;
}

infer_goal cbr_goal_of(const cubridge_infer_args *args, int32_t models)
{
    infer_goal goal = {args->model_energy || args->model_force || args->model_virial ? models : 1,
                       TO_ENERGIES};
    if (args->atom_virial)
        goal.depth = TO_ATOM_VIRIALS;
    else if (args->virial || args->model_virial)
        goal.depth = TO_VIRIAL;
    else if (args->force || args->model_force)
        goal.depth = TO_FORCES;
    return goal;
}

void cbr_fill_outputs(const cubridge_infer_args *args, int32_t models, int32_t first, double value)
{
    for (int32_t frame = first; frame < args->nframes; frame++) {
        infer_outputs outputs = cbr_frame_outputs(args, models, frame);
        for (int output = 0; output < OUTPUT_COUNT; output++)
            for (size_t i = 0; i < outputs.lengths[output]; i++)
                outputs.arrays[output][i] = value;
    }
}
