#include "providers/infer/common/outputs.h"

#include "providers/assemble/common/layout.h"

#include <string.h>

static double *row_of(double *array, size_t row, size_t length)
{
    return array ? array + row * length : NULL;
}

infer_outputs cbr_frame_outputs(const cubridge_infer_args *args, int32_t frame)
{
    size_t row = (size_t)frame, atoms = (size_t)args->nall;
    return (infer_outputs){.energy = row_of(args->energy, row, 1),
                           .atom_energy = row_of(args->atom_energy, row, (size_t)args->nloc),
                           .force = row_of(args->force, row, FORCE_VALUES * atoms),
                           .virial = row_of(args->virial, row, VIRIAL_VALUES),
                           .atom_virial = row_of(args->atom_virial, row, VIRIAL_VALUES * atoms)};
}

infer_outputs cbr_model_outputs(const cubridge_infer_args *args, int32_t frame, int32_t models,
                                int32_t model)
{
    size_t row = (size_t)frame * (size_t)models + (size_t)model;
    return (infer_outputs){.energy = row_of(args->model_energy, row, 1),
                           .force =
                               row_of(args->model_force, row, FORCE_VALUES * (size_t)args->nall),
                           .virial = row_of(args->model_virial, row, VIRIAL_VALUES)};
}

static void fill(double *output, size_t count, double value)
{
    for (size_t i = 0; output && i < count; i++)
        output[i] = value;
}

static void fill_all(const cubridge_infer_args *args, infer_outputs outputs, double value)
{
    fill(outputs.energy, 1, value);
    fill(outputs.atom_energy, (size_t)args->nloc, value);
    fill(outputs.force, FORCE_VALUES * (size_t)args->nall, value);
    fill(outputs.virial, VIRIAL_VALUES, value);
    fill(outputs.atom_virial, VIRIAL_VALUES * (size_t)args->nall, value);
}

void cbr_fill_outputs(const cubridge_infer_args *args, int32_t models, int32_t first, double value)
{
    for (int32_t frame = first; frame < args->nframes; frame++) {
        fill_all(args, cbr_frame_outputs(args, frame), value);
        for (int32_t model = 0; model < models; model++)
            fill_all(args, cbr_model_outputs(args, frame, models, model), value);
    }
}

static double number_at(const infer_network *network, const void *numbers, size_t index)
{
    return network->precision == CUBRIDGE_F32 ? ((const float *)numbers)[index]
                                              : ((const double *)numbers)[index];
}

static void widen(const infer_network *network, const void *numbers, size_t count, double *output)
{
    if (output && network->precision == CUBRIDGE_F64)
        memcpy(output, numbers, count * sizeof *output);
    else if (output)
        for (size_t i = 0; i < count; i++)
            output[i] = ((const float *)numbers)[i];
}

static double sum_energies(const infer_network *network, const infer_frame *frame,
                           const void *energies, double *atom_energy)
{
    const infer_scene *scene = &frame->scene;
    fill(atom_energy, (size_t)frame->nloc, 0);
    /* The biases are large and the nets' energies small, so they are summed apart. */
    double total = 0, biases = 0;
    for (int32_t type = 0; type < network->model.type_count; type++) {
        const int32_t *starts = &frame->type_starts[type];
        double bias = network->energy_biases[type];
        bool has_net = fitting_net(&network->model, type)->layer_count > 0;
        biases += bias * (starts[1] - starts[0]);
        for (int32_t centre = starts[0]; centre < starts[1]; centre++) {
            double energy = has_net ? number_at(network, energies, (size_t)centre) : 0;
            total += energy;
            if (atom_energy)
                atom_energy[scene->atoms[scene->centres[centre].atom].index] = energy + bias;
        }
    }
    return total + biases;
}

double cbr_deliver(const infer_network *network, const infer_frame *frame,
                   const infer_results *results, infer_outputs outputs)
{
    widen(network, results->force, FORCE_VALUES * (size_t)frame->nall, outputs.force);
    widen(network, results->virial, VIRIAL_VALUES, outputs.virial);
    widen(network, results->atom_virial, VIRIAL_VALUES * (size_t)frame->nall, outputs.atom_virial);
    double energy = sum_energies(network, frame, results->energies, outputs.atom_energy);
    fill(outputs.energy, 1, energy);
    return energy;
}
