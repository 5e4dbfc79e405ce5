/* What nets give in a vacuum: a fitting net for a descriptor of zeros, which a model with atom_ener
 * subtracts, and an embedding for an empty slot. */
#include "tools/formats/deepmd/model/reader.h"

#include <math.h>

double model_activate(cubridge_activation activation, double z)
{
    switch (activation) {
    case CUBRIDGE_TANH:
        return tanh(z);
    case CUBRIDGE_GELU:
        return z / 2 * (1 + tanh(sqrt(2 / M_PI) * (z + 0.044715 * z * z * z)));
    case CUBRIDGE_RELU:
        return fmax(z, 0);
    case CUBRIDGE_RELU6:
        return fmin(fmax(z, 0), 6);
    case CUBRIDGE_SOFTPLUS:
        return fmax(z, 0) + log1p(exp(-fabs(z)));
    case CUBRIDGE_SIGMOID:
        return 1 / (1 + exp(-z));
    case CUBRIDGE_SILU:
        return z / (1 + exp(-z));
    default:
        return z;
    }
}

static void apply(const cubridge_dp_layer *layer, const double *x, double *y)
{
    size_t inputs = (size_t)layer->inputs, outputs = (size_t)layer->outputs;
    bool skips = layer->resnet && (outputs == inputs || outputs == 2 * inputs);
    for (size_t out = 0; out < outputs; out++) {
        double z = layer->biases ? layer->biases[out] : 0;
        for (size_t in = 0; in < inputs; in++)
            z += x[in] * layer->weights[in * outputs + out];
        y[out] = model_activate(layer->activation, z) * (layer->scales ? layer->scales[out] : 1);
        if (skips)
            y[out] += x[out < inputs ? out : out - inputs];
    }
}

const double *model_run_net(model_reader *reader, const cubridge_dp_net *net, double first_input)
{
    double *x = model_alloc(reader, (size_t)net->layers[0].inputs, sizeof *x);
    if (x)
        x[0] = first_input;
    for (int32_t i = 0; x && i < net->layer_count; i++) {
        double *y = model_alloc(reader, (size_t)net->layers[i].outputs, sizeof *y);
        if (y)
            apply(&net->layers[i], x, y);
        x = y;
    }
    return x;
}

bool model_net_at_zero(model_reader *reader, const cubridge_dp_net *net, double *output)
{
    const double *outputs = model_run_net(reader, net, 0);
    if (outputs)
        *output = outputs[0];
    return outputs != NULL;
}
