/* The fitting nets and the energy biases, with the options that fold into them. */
#include "tools/formats/deepmd/model/parts.h"

#include <string.h>

/* The nets' last inputs, case_embd, are the same for every atom. */
typedef struct constant_inputs {
    int32_t count;
    const double *values;
} constant_inputs;

static bool read_case(node fitting, constant_inputs *constants)
{
    node count = node_member(fitting, "dim_case_embd");
    if (node_present(count) && !node_integer(count, 0, CUBRIDGE_DP_MAX_WIDTH, &constants->count))
        return false;
    return constants->count == 0 || node_values(node_variable(fitting, "case_embd"),
                                                (size_t)constants->count, &constants->values);
}

static bool fold_into_biases(model_reader *reader, constant_inputs constants,
                             cubridge_dp_layer *first)
{
    if (first->resnet && (first->outputs == first->inputs || first->outputs == 2 * first->inputs))
        return model_refused(reader, "dim_case_embd is not supported where the first fitting layer "
                                     "has a skip connection\n  fix  train with another width");
    size_t outputs = (size_t)first->outputs;
    double *biases = model_alloc(reader, outputs, sizeof *biases);
    if (!biases)
        return false;
    if (first->biases)
        memcpy(biases, first->biases, outputs * sizeof *biases);
    first->inputs -= constants.count;
    const double *rows = first->weights + (size_t)first->inputs * outputs;
    for (size_t in = 0; in < (size_t)constants.count; in++)
        for (size_t out = 0; out < outputs; out++)
            biases[out] += constants.values[in] * rows[in * outputs + out];
    first->biases = biases;
    first->resnet = false; /* the narrower layer must not gain a skip */
    return true;
}

static bool read_net(node entry, int32_t width, constant_inputs constants, cubridge_dp_net *net)
{
    cubridge_dp_layer *layers;
    return model_read_net(entry, width + constants.count, net, &layers) &&
           (layers[net->layer_count - 1].outputs == 1 ||
            node_wrong(entry, "a net with one output")) &&
           (constants.count == 0 || fold_into_biases(entry.reader, constants, layers));
}

static bool read_nets(node fitting, int32_t width, bool mixed, size_t types, cubridge_dp_net *nets)
{
    node list = node_member(node_member(fitting, "nets"), "networks");
    constant_inputs constants = {0};
    if (!read_case(fitting, &constants) || !node_has_length(list, mixed ? 1 : types))
        return false;
    for (size_t type = 0; type < types; type++) {
        if (mixed && type > 0)
            nets[type] = nets[0];
        else if (!read_net(node_item(list, type), width, constants, &nets[type]))
            return false;
    }
    return true;
}

static bool add_biases(node entry, size_t types, double *biases)
{
    const double *values;
    if (!node_values(entry, types, &values))
        return false;
    for (size_t type = 0; type < types; type++)
        biases[type] += values[type];
    return true;
}

/* As in DeePMD-kit, once atom_ener has any entry, a type is spared only by a null of its own, and
 * only if it has its own net. */
static bool subtract_vacuum(node list, bool mixed, const cubridge_dp_model *model, double *biases)
{
    size_t count;
    bool any = false;
    double at_zero = 0;
    if (!node_length(list, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        any |= !json_is_null(json_array_get(list.value, i));
    for (size_t type = 0; any && type < (size_t)model->type_count; type++) {
        if (!mixed && json_is_null(json_array_get(list.value, type)))
            continue;
        if ((!mixed || type == 0) &&
            !model_net_at_zero(list.reader, &model->fittings[type], &at_zero))
            return false;
        biases[type] -= at_zero;
    }
    return true;
}

static bool clear_types(node list, int32_t types, cubridge_dp_net *nets, double *biases)
{
    size_t count;
    if (!node_length(list, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        int32_t type;
        if (!node_integer(node_item(list, i), 0, types - 1, &type))
            return false;
        nets[type] = (cubridge_dp_net){0};
        biases[type] = 0;
    }
    return true;
}

bool model_read_fitting(node model, int32_t width)
{
    cubridge_dp_model *plain = &model.reader->model;
    size_t types = (size_t)plain->type_count;
    cubridge_dp_net *nets = model_alloc(model.reader, types, sizeof *nets);
    double *biases = model_alloc(model.reader, types, sizeof *biases);
    plain->fittings = nets;
    plain->energy_biases = biases;

    /* The order matters: the fitting's exclude_types leaves out_bias, which version 1 lacks. */
    node fitting = node_member(model, "fitting"), out_bias = node_variable(model, "out_bias");
    bool mixed, has_out_bias = node_present(out_bias) ||
                               json_number_value(node_member(model, "@version").value) >= 2;
    return nets && biases && node_flag(node_member(fitting, "mixed_types"), &mixed) &&
           read_nets(fitting, width, mixed, types, nets) &&
           add_biases(node_variable(fitting, "bias_atom_e"), types, biases) &&
           subtract_vacuum(node_member(fitting, "atom_ener"), mixed, plain, biases) &&
           clear_types(node_member(fitting, "exclude_types"), plain->type_count, nets, biases) &&
           (!has_out_bias || add_biases(out_bias, types, biases)) &&
           clear_types(node_member(model, "atom_exclude_types"), plain->type_count, nets, biases);
}
