/* Nets and their layers. */
#include "tools/formats/deepmd/model/parts.h"

#include "loader/base/text.h"

static bool read_activation(node entry, cubridge_activation *activation)
{
    static const struct {
        const char *name;
        cubridge_activation activation;
    } known[] = {
        {"none", CUBRIDGE_LINEAR},     {"linear", CUBRIDGE_LINEAR}, {"tanh", CUBRIDGE_TANH},
        {"gelu", CUBRIDGE_GELU},       {"gelu_tf", CUBRIDGE_GELU},  {"relu", CUBRIDGE_RELU},
        {"relu6", CUBRIDGE_RELU6},     {"silu", CUBRIDGE_SILU},     {"softplus", CUBRIDGE_SOFTPLUS},
        {"sigmoid", CUBRIDGE_SIGMOID},
    };
    const char *name = "none";
    if (!json_is_null(entry.value) && !node_text(entry, &name))
        return false;
    for (size_t i = 0; i < CBR_COUNT(known); i++) {
        if (cbr_equal_in_any_case(name, known[i].name)) {
            *activation = known[i].activation;
            return true;
        }
    }
    return model_refused(entry.reader,
                         "%s is %.40s, which is not supported\n"
                         "  fix  train with tanh, gelu, relu, relu6, softplus, sigmoid or silu",
                         entry.path, name);
}

static bool read_weights(node entry, int32_t inputs, cubridge_dp_layer *layer)
{
    model_array weights;
    if (!node_array(entry, &weights))
        return false;
    if (weights.rank != 2 || weights.extent[0] != (size_t)inputs || weights.count == 0 ||
        weights.extent[1] > CUBRIDGE_DP_MAX_WIDTH)
        return model_damaged(entry.reader, "%s must be a matrix of %d rows and 1 to %d columns",
                             entry.path, inputs, CUBRIDGE_DP_MAX_WIDTH);
    layer->inputs = inputs;
    layer->outputs = (int32_t)weights.extent[1];
    layer->weights = weights.values;
    entry.reader->has_double_weights |= weights.is_double;
    return true;
}

/* A vector that the layer's flag promises must be there, or a damaged key would drop it unseen. */
static bool read_vector(node layer, const char *name, const char *flag, int32_t count,
                        const double **values)
{
    node entry = node_variable(layer, name);
    bool promised;
    return node_flag(node_member(layer, flag), &promised) &&
           ((!promised && !node_present(entry)) || node_values(entry, (size_t)count, values));
}

static bool read_layer(node entry, int32_t inputs, cubridge_dp_layer *layer)
{
    node resnet = node_member(entry, "resnet");
    return read_weights(node_variable(entry, "w"), inputs, layer) &&
           read_vector(entry, "b", "bias", layer->outputs, &layer->biases) &&
           read_vector(entry, "idt", "use_timestep", layer->outputs, &layer->scales) &&
           read_activation(node_member(entry, "activation_function"), &layer->activation) &&
           (resnet.value ? node_flag(resnet, &layer->resnet) : node_wrong(resnet, "there"));
}

bool model_read_net(node entry, int32_t inputs, cubridge_dp_net *net, cubridge_dp_layer **layers)
{
    node list = node_member(entry, "layers");
    size_t count = json_array_size(list.value);
    if (count == 0 || count > CUBRIDGE_DP_MAX_LAYERS)
        return node_wrong(list, "a list of 1 to 64 layers");
    if (!(*layers = model_alloc(entry.reader, count, sizeof **layers)))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!read_layer(node_item(list, i), inputs, &(*layers)[i]))
            return false;
        inputs = (*layers)[i].outputs;
    }
    *net = (cubridge_dp_net){(int32_t)count, *layers};
    return true;
}
