/* The descriptor: cutoffs, slots, statistics, excluded pairs and the embedding nets. */
#include "tools/formats/deepmd/model/parts.h"

static bool read_cutoffs(node descriptor, cubridge_dp_model *model)
{
    node rcut = node_member(descriptor, "rcut"),
         protection = node_member(descriptor, "env_protection");
    return node_number(rcut, &model->rcut) &&
           node_number(node_member(descriptor, "rcut_smth"), &model->rcut_smth) &&
           ((model->rcut > 0 && model->rcut > model->rcut_smth) ||
            node_wrong(rcut, "above zero and above rcut_smth")) &&
           (!node_present(protection) || node_number(protection, &model->env_protection));
}

static bool read_sel(node list, cubridge_dp_model *model, size_t *slots)
{
    size_t count = json_array_size(list.value);
    if (count == 0 || count > CUBRIDGE_DP_MAX_TYPES)
        return node_wrong(list, "a list of 1 to 256 numbers");
    int32_t *sel = model_alloc(list.reader, count, sizeof *sel);
    model->sel = sel;
    model->type_count = (int32_t)count;
    for (size_t type = 0; type < count; type++) {
        if (!sel || !node_integer(node_item(list, type), 0, CUBRIDGE_DP_MAX_SLOTS, &sel[type]))
            return false;
        *slots += (size_t)sel[type];
    }
    return (*slots > 0 && *slots <= CUBRIDGE_DP_MAX_SLOTS) ||
           node_wrong(list, "from 1 to 65536 in all");
}

static bool read_statistics(node descriptor, size_t slots, cubridge_dp_model *model)
{
    size_t count = (size_t)model->type_count * slots * 4;
    return node_values(node_variable(descriptor, "davg"), count, &model->davg) &&
           node_values(node_variable(descriptor, "dstd"), count, &model->dstd);
}

static bool mark_pairs(node list, int32_t types, cubridge_dp_pairing pairing, uint8_t *pairings)
{
    size_t count;
    if (!node_length(list, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        node pair = node_item(list, i);
        int32_t a, b;
        if (!node_has_length(pair, 2) || !node_integer(node_item(pair, 0), 0, types - 1, &a) ||
            !node_integer(node_item(pair, 1), 0, types - 1, &b))
            return false;
        pairings[a * types + b] = pairings[b * types + a] = (uint8_t)pairing;
        list.reader->model.pairings = pairings;
    }
    return true;
}

/* A pair in both lists is unseen: it has left the neighbour list before the descriptor looks. */
static bool read_pairings(node model, node descriptor, int32_t types)
{
    uint8_t *pairings = model_alloc(model.reader, (size_t)types, (size_t)types);
    return pairings &&
           mark_pairs(node_member(descriptor, "exclude_types"), types, CUBRIDGE_DP_MUTED,
                      pairings) &&
           mark_pairs(node_member(model, "pair_exclude_types"), types, CUBRIDGE_DP_UNSEEN,
                      pairings);
}

/* PyTorch marks a compressed model in its descriptor, and TensorFlow in the training input. */
static bool keeps_its_nets(node descriptor, node nets)
{
    bool has_nets = json_array_size(nets.value) > 0;
    for (size_t i = 0; i < json_array_size(nets.value); i++)
        has_nets &= json_array_size(json_object_get(json_array_get(nets.value, i), "layers")) > 0;
    const json_t *script = json_object_get(nets.reader->tree, "model_def_script");
    bool is_compressed = node_present(node_member(descriptor, "compress")) ||
                         json_is_object(json_object_get(script, "compress"));
    return has_nets || !is_compressed ||
           model_refused(
               nets.reader,
               "it was converted from a compressed model, and has lost its embedding nets\n"
               "  fix  use the compressed .pb itself, or convert the model from before dp "
               "compress");
}

/* `*width` becomes the number of each net's outputs. */
static bool read_embeddings(node descriptor, cubridge_dp_model *model, int32_t *width)
{
    node collection = node_member(descriptor, "embeddings"),
         list = node_member(collection, "networks");
    int32_t axes;
    if (!keeps_its_nets(descriptor, list) ||
        !node_integer(node_member(collection, "ndim"), 1, 2, &axes))
        return false;
    size_t types = (size_t)model->type_count, count = axes == 1 ? types : types * types;
    cubridge_dp_net *nets = model_alloc(list.reader, count, sizeof *nets);
    if (!nets || !node_has_length(list, count))
        return false;
    model->type_one_side = axes == 1;
    model->embeddings = nets;
    for (size_t i = 0; i < count; i++) {
        cubridge_dp_layer *layers;
        if (!model_read_net(node_item(list, i), 1, &nets[i], &layers))
            return false;
        int32_t outputs = layers[nets[i].layer_count - 1].outputs;
        if (i > 0 && outputs != *width)
            return node_wrong(node_item(list, i), "as wide as the first");
        *width = outputs;
    }
    return true;
}

bool model_read_descriptor(node model, int32_t *width)
{
    cubridge_dp_model *plain = &model.reader->model;
    node descriptor = node_member(model, "descriptor"),
         axis = node_member(descriptor, "axis_neuron");
    size_t slots = 0;
    int32_t outputs = 0;
    if (!read_cutoffs(descriptor, plain) ||
        !read_sel(node_member(descriptor, "sel"), plain, &slots) ||
        !read_statistics(descriptor, slots, plain) ||
        !read_pairings(model, descriptor, plain->type_count) ||
        !read_embeddings(descriptor, plain, &outputs) ||
        !node_integer(axis, 1, outputs, &plain->axis_neuron))
        return false;
    if ((int64_t)outputs * plain->axis_neuron > CUBRIDGE_DP_MAX_WIDTH)
        return model_refused(model.reader, "%s makes a descriptor of over %d numbers", axis.path,
                             CUBRIDGE_DP_MAX_WIDTH);
    *width = outputs * plain->axis_neuron;
    return true;
}
