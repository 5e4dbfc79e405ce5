/* Whether a model makes sense. */
#include "providers/infer/common/network.h"

#include <math.h>

#define REJECT(...) REFUSE(errors, "correct the model", __VA_ARGS__)

/* Larger numbers would not survive a product in single precision. NULL passes. */
static bool are_modest(const double *numbers, size_t count)
{
    for (size_t i = 0; numbers && i < count; i++)
        if (!(fabs(numbers[i]) <= 1e18))
            return false;
    return true;
}

static const char *layer_fault(const cubridge_dp_layer *layer, int32_t inputs)
{
    if (layer->inputs != inputs)
        return "does not take as many numbers as it is given";
    if (layer->outputs < 1 || layer->outputs > CUBRIDGE_DP_MAX_WIDTH)
        return "has no outputs, or too many";
    if ((unsigned)layer->activation > CUBRIDGE_SILU)
        return "has an unknown activation";
    size_t outputs = (size_t)layer->outputs;
    if (!layer->weights || !are_modest(layer->weights, (size_t)inputs * outputs) ||
        !are_modest(layer->biases, outputs) || !are_modest(layer->scales, outputs))
        return "has no weights, or a number that is not finite or is above 1e18";
    return NULL;
}

/* `outputs` is 0 if any number will do. */
static cubridge_status check_net(const char *kind, int32_t index, const cubridge_dp_net *net,
                                 int32_t inputs, int32_t outputs, error_sink errors)
{
    if (net->layer_count < 1 || net->layer_count > CUBRIDGE_DP_MAX_LAYERS || !net->layers)
        return REJECT("%s net %d has %d layers; it must have from 1 to %d", kind, index,
                      net->layers ? net->layer_count : 0, CUBRIDGE_DP_MAX_LAYERS);
    for (int32_t i = 0; i < net->layer_count; inputs = net->layers[i++].outputs) {
        const char *fault = layer_fault(&net->layers[i], inputs);
        if (fault)
            return REJECT("layer %d of %s net %d %s", i, kind, index, fault);
    }
    if (outputs && inputs != outputs)
        return REJECT("%s net %d gives %d numbers, not %d", kind, index, inputs, outputs);
    return CUBRIDGE_OK;
}

static const char *table_fault(const cubridge_dp_table *table, int32_t width)
{
    enum { MAX_NUMBERS = 1 << 28 };
    if (table->outputs != width || width < 1 || width > CUBRIDGE_DP_MAX_WIDTH)
        return "has no outputs, too many, or not as many as the first";
    if (table->rows < 1 || table->rows > MAX_NUMBERS / TABLE_TERMS / width)
        return "has no rows, or over 2^28 numbers";
    if (!(-1e6 <= table->lower && table->lower < table->upper && table->upper <= table->end &&
          table->end <= 1e6 && 1e-6 <= table->fine_step && table->fine_step <= table->coarse_step &&
          table->coarse_step <= 1e6))
        return "has bounds or steps that are out of order, or outside 1e-6 to 1e6";
    if (table->first_coarse < 0 || table->first_coarse > table->rows ||
        (table->upper - table->lower) / table->fine_step > table->rows + 1.0)
        return "has too few rows for its bounds";
    if (!table->terms ||
        !are_modest(table->terms, (size_t)table->rows * (size_t)width * TABLE_TERMS))
        return "has no terms, or one that is not finite or is above 1e18";
    return NULL;
}

static cubridge_status check_embedding(const cubridge_dp_model *given, int32_t index,
                                       error_sink errors)
{
    if (!given->tables)
        return check_net("embedding", index, &given->embeddings[index], 1,
                         index ? embedding_width(given) : 0, errors);
    const char *fault = table_fault(&given->tables[index], embedding_width(given));
    return fault ? REJECT("table %d %s", index, fault) : CUBRIDGE_OK;
}

static cubridge_status check_nets(const cubridge_dp_model *given, error_sink errors)
{
    cubridge_status status = CUBRIDGE_OK;
    for (int32_t i = 0; status == CUBRIDGE_OK && i < embedding_count(given); i++)
        status = check_embedding(given, i, errors);
    if (status != CUBRIDGE_OK)
        return status;
    int32_t width = embedding_width(given);
    if (given->axis_neuron < 1 || given->axis_neuron > width ||
        given->axis_neuron > CUBRIDGE_DP_MAX_WIDTH / width)
        return REJECT("axis_neuron is %d, for an embedding of %d numbers", given->axis_neuron,
                      width);
    for (int32_t i = 0; status == CUBRIDGE_OK && i < given->type_count; i++)
        if (given->fittings[i].layer_count != 0)
            status =
                check_net("fitting", i, &given->fittings[i], width * given->axis_neuron, 1, errors);
    return status;
}

static cubridge_status check_slots(const cubridge_dp_model *given, error_sink errors)
{
    size_t types = (size_t)given->type_count;
    size_t slots = 0;
    for (size_t type = 0; type < types; type++) {
        if (given->sel[type] < 0)
            return REJECT("sel[%zu] is %d", type, given->sel[type]);
        slots += (size_t)given->sel[type];
    }
    if (slots < 1 || slots > CUBRIDGE_DP_MAX_SLOTS)
        return REJECT("sel adds up to %zu; it must be from 1 to %d", slots, CUBRIDGE_DP_MAX_SLOTS);
    for (size_t i = 0; i < types * slots * 4; i++)
        if (!are_modest(given->davg + i, 1) || !are_modest(given->dstd + i, 1) ||
            given->dstd[i] < 1e-18)
            return REJECT("slot %zu of type %zu has davg %g and dstd %g", i / 4 % slots,
                          i / 4 / slots, given->davg[i], given->dstd[i]);
    for (size_t i = 0; given->pairings && i < types * types; i++)
        if (given->pairings[i] > CUBRIDGE_DP_UNSEEN)
            return REJECT("the pairing of types %zu and %zu is %d", i / types, i % types,
                          given->pairings[i]);
    return CUBRIDGE_OK;
}

cubridge_status cbr_check_dp_model(const cubridge_dp_model *given, error_sink errors)
{
    if (given->type_count < 1 || given->type_count > CUBRIDGE_DP_MAX_TYPES)
        return REJECT("there are %d types; there must be from 1 to %d", given->type_count,
                      CUBRIDGE_DP_MAX_TYPES);
    if (!given->sel || !given->davg || !given->dstd || !(given->embeddings || given->tables) ||
        !given->fittings || !given->energy_biases)
        return REJECT("one of the model's arrays is NULL");
    for (int32_t type = 0; given->type_names && type < given->type_count; type++)
        if (!given->type_names[type])
            return REJECT("the name of type %d is NULL", type);
    if (!(given->rcut_smth >= 0 && given->rcut_smth < given->rcut && given->rcut >= 1e-6 &&
          given->rcut <= 1e6))
        return REJECT("rcut is %g and rcut_smth is %g", given->rcut, given->rcut_smth);
    if (!(given->env_protection >= 0 && given->env_protection <= 1e6))
        return REJECT("env_protection is %g", given->env_protection);
    if (!are_modest(given->energy_biases, (size_t)given->type_count))
        return REJECT("an energy bias is not finite");
    cubridge_status status = check_slots(given, errors);
    return status == CUBRIDGE_OK ? check_nets(given, errors) : status;
}
