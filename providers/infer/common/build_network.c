/* Lays a model out as one array of numbers, and the records that point into it. */
#include "providers/infer/common/network.h"

#include <stdlib.h>
#include <string.h>

static cubridge_status add_layer(infer_network *network, const cubridge_dp_layer *given,
                                 error_sink errors)
{
    size_t inputs = (size_t)given->inputs, outputs = (size_t)given->outputs;
    size_t row = padded(given->outputs), column = padded(given->inputs);
    infer_layer *layer = &network->layers[network->layer_count++];
    *layer = (infer_layer){.inputs = given->inputs,
                           .outputs = given->outputs,
                           .activation = (int32_t)given->activation,
                           .skips = given->resnet && (outputs == inputs || outputs == 2 * inputs)};
    cubridge_status status = cbr_add_numbers(network, (inputs + 2) * row, &layer->weights, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_add_numbers(network, outputs * column, &layer->transposed, errors);
    if (status != CUBRIDGE_OK)
        return status;
    layer->biases = layer->weights + inputs * row;
    layer->scales = layer->biases + row;

    double *numbers = network->numbers;
    for (size_t o = 0; o < outputs; o++) {
        numbers[layer->biases + o] = given->biases ? given->biases[o] : 0;
        numbers[layer->scales + o] = given->scales ? given->scales[o] : 1;
        for (size_t i = 0; i < inputs; i++)
            numbers[layer->weights + i * row + o] = numbers[layer->transposed + o * column + i] =
                given->weights[i * outputs + o];
    }
    return CUBRIDGE_OK;
}

static const cubridge_dp_net *given_net(const cubridge_dp_model *given, int32_t index)
{
    int32_t embeddings = embedding_count(given);
    return index < embeddings ? &given->embeddings[index] : &given->fittings[index - embeddings];
}

/* The tables of a compressed model take the places of its first nets. */
static int32_t table_count(const cubridge_dp_model *given)
{
    return given->tables ? embedding_count(given) : 0;
}

static cubridge_status add_net(infer_network *network, const cubridge_dp_net *given, int32_t index,
                               error_sink errors)
{
    infer_model *model = &network->model;
    network->nets[index] = (infer_net){.first_layer = (int32_t)network->layer_count,
                                       .layer_count = given->layer_count,
                                       .per_step = 1};
    size_t numbers = padded(model->width * model->axis);
    cubridge_status status = CUBRIDGE_OK;
    for (int32_t i = 0; status == CUBRIDGE_OK && i < given->layer_count; i++) {
        status = add_layer(network, &given->layers[i], errors);
        numbers += 2 * padded(given->layers[i].outputs);
        if (index < model->first_fitting)
            model->widest_layer = larger(model->widest_layer, given->layers[i].outputs);
    }
    if (index >= model->first_fitting && numbers > network->fitting_numbers)
        network->fitting_numbers = numbers;
    return status;
}

static void fill_section(const cubridge_dp_model *given, size_t row, infer_section *section,
                         double *statistics)
{
    const double *means = given->davg + 4 * row, *deviations = given->dstd + 4 * row;
    section->uniform = true;
    for (size_t i = 0; i < 4 * (size_t)section->size; i++) {
        statistics[i / 4 * 8 + i % 4] = means[i];
        statistics[i / 4 * 8 + i % 4 + 4] = 1 / deviations[i];
        section->uniform &= means[i] == means[i % 4] && deviations[i] == deviations[i % 4];
    }
}

static cubridge_status add_sections(infer_network *network, const cubridge_dp_model *given,
                                    error_sink errors)
{
    int32_t types = given->type_count;
    size_t slots = (size_t)network->model.slots;
    size_t statistics = 0;
    cubridge_status status =
        cbr_add_numbers(network, (size_t)types * slots * 8, &statistics, errors);
    for (int32_t centre = 0; status == CUBRIDGE_OK && centre < types; centre++) {
        for (int32_t other = 0, first = 0; other < types; first += given->sel[other++]) {
            size_t row = (size_t)centre * slots + (size_t)first;
            infer_section *section = &network->sections[centre * types + other];
            *section = (infer_section){
                .first = first,
                .size = given->sel[other],
                .net = given->type_one_side ? other : centre + types * other,
                .pairing =
                    given->pairings ? given->pairings[centre * types + other] : CUBRIDGE_DP_PAIRED,
                .statistics = statistics + 8 * row,
            };
            fill_section(given, row, section, (double *)network->numbers + section->statistics);
        }
    }
    return status;
}

static cubridge_status make_records(infer_network *network, const cubridge_dp_model *given,
                                    error_sink errors)
{
    size_t types = (size_t)given->type_count;
    int32_t nets = embedding_count(given) + given->type_count;
    size_t layers = 1;
    for (int32_t i = table_count(given); i < nets; i++)
        layers += (size_t)given_net(given, i)->layer_count;
    network->model = (infer_model){
        .type_count = given->type_count,
        .width = embedding_width(given),
        .axis = given->axis_neuron,
        .first_fitting = embedding_count(given),
        .cutoff = given->rcut,
        .smooth_from = given->rcut_smth,
        .protection = given->env_protection,
        .layers = network->layers = calloc(layers, sizeof(infer_layer)),
        .nets = network->nets = calloc((size_t)nets, sizeof(infer_net)),
        .sections = network->sections = calloc(types * types, sizeof(infer_section)),
    };
    network->model.energy_biases = network->energy_biases = calloc(types, sizeof(double));
    if (!network->layers || !network->nets || !network->sections || !network->energy_biases)
        return cbr_fail_to_allocate(errors, layers * sizeof(infer_layer), CUBRIDGE_HOST);
    for (size_t type = 0; type < types; type++) {
        network->model.slots += given->sel[type];
        network->energy_biases[type] = given->energy_biases[type];
    }
    return CUBRIDGE_OK;
}

/* The numbers move to a block that is aligned for vector loads. */
static cubridge_status convert_numbers(infer_network *network, error_sink errors)
{
    const double *numbers = network->numbers;
    size_t bytes = network->number_count * real_bytes(network);
    void *converted = aligned_alloc(64, bytes);
    if (!converted)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
    if (network->precision == CUBRIDGE_F64)
        memcpy(converted, numbers, bytes);
    for (size_t i = 0; network->precision == CUBRIDGE_F32 && i < network->number_count; i++)
        ((float *)converted)[i] = (float)numbers[i];
    free(network->numbers);
    network->model.numbers = network->numbers = converted;
    return CUBRIDGE_OK;
}

cubridge_status cbr_build_network(const cubridge_dp_model *given,
                                  const cubridge_infer_config *config, infer_network *network,
                                  error_sink errors)
{
    *network = (infer_network){.precision = config->precision};
    cubridge_status status = cbr_check_dp_model(given, errors);
    if (status == CUBRIDGE_OK)
        status = make_records(network, given, errors);
    for (int32_t i = 0; status == CUBRIDGE_OK && i < embedding_count(given) + given->type_count;
         i++)
        status = i < table_count(given)
                     ? cbr_add_compressed(network, &given->tables[i], &network->nets[i], errors)
                     : add_net(network, given_net(given, i), i, errors);
    if (status == CUBRIDGE_OK)
        status = add_sections(network, given, errors);
    if (status == CUBRIDGE_OK && !given->tables && !(config->flags & CUBRIDGE_INFER_NO_TABLE))
        status = cbr_tabulate(network, errors);
    return status == CUBRIDGE_OK ? convert_numbers(network, errors) : status;
}
