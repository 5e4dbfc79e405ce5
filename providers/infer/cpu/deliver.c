/* From a pass's results to the caller's arrays. */
#include "providers/assemble/common/layout.h"
#include "providers/infer/cpu/job.h"

#include <string.h>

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

static double sum_energies(const infer_network *network, const infer_job *job, double *atom_energy)
{
    const infer_scene *scene = &job->frame->scene;
    if (atom_energy)
        memset(atom_energy, 0, (size_t)job->frame->nloc * sizeof *atom_energy);
    /* The biases are large and the nets' energies small, so they are summed apart. */
    double total = 0, biases = 0;
    for (int32_t type = 0; type < network->model.type_count; type++) {
        const int32_t *starts = &job->frame->type_starts[type];
        double bias = network->energy_biases[type];
        bool has_net = fitting_net(&network->model, type)->layer_count > 0;
        biases += bias * (starts[1] - starts[0]);
        for (int32_t centre = starts[0]; centre < starts[1]; centre++) {
            double energy = has_net ? number_at(network, job->energies, (size_t)centre) : 0;
            total += energy;
            if (atom_energy)
                atom_energy[scene->atoms[scene->centres[centre].atom].index] = energy + bias;
        }
    }
    return total + biases;
}

double cbr_deliver(const infer_network *network, int32_t model, const infer_job *job,
                   const infer_outputs *outputs)
{
    size_t atoms = (size_t)job->frame->nall, forces = FORCE_VALUES * atoms, row = (size_t)model;
    double *const *arrays = outputs->arrays;
    double energy = sum_energies(network, job, model == 0 ? arrays[OUT_ATOM_ENERGY] : NULL);
    if (arrays[OUT_MODEL_ENERGY])
        arrays[OUT_MODEL_ENERGY][row] = energy;
    if (arrays[OUT_MODEL_FORCE])
        widen(network, job->results.force, forces, arrays[OUT_MODEL_FORCE] + row * forces);
    if (arrays[OUT_MODEL_VIRIAL])
        widen(network, job->results.virial, VIRIAL_VALUES,
              arrays[OUT_MODEL_VIRIAL] + row * VIRIAL_VALUES);
    if (model > 0)
        return energy;
    if (arrays[OUT_ENERGY])
        *arrays[OUT_ENERGY] = energy;
    widen(network, job->results.force, forces, arrays[OUT_FORCE]);
    widen(network, job->results.virial, VIRIAL_VALUES, arrays[OUT_VIRIAL]);
    widen(network, job->results.atom_virial, VIRIAL_VALUES * atoms, arrays[OUT_ATOM_VIRIAL]);
    return energy;
}
