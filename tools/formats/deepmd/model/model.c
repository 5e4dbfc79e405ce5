/* The model as a whole, and the names of its types. */
#include "tools/formats/deepmd/model/parts.h"

#include "loader/base/text.h"

static bool read_type_names(node names)
{
    model_reader *reader = names.reader;
    size_t count;
    if (!node_length(names, &count))
        return false;
    if (count == 0)
        return true;
    const char **copies = model_alloc(reader, count, sizeof *copies);
    if (!copies || !node_has_length(names, (size_t)reader->model.type_count))
        return false;
    reader->model.type_names = copies;
    for (size_t type = 0; type < count; type++) {
        const char *name;
        if (!node_text(node_item(names, type), &name))
            return false;
        copies[type] = cbr_copy(&reader->arena, name);
    }
    return true;
}

static bool empty_slots_count(model_reader *reader, int32_t centre, int32_t other, size_t slot)
{
    const cubridge_dp_model *model = &reader->model;
    if (model->pairings[centre * model->type_count + other] != CUBRIDGE_DP_MUTED ||
        model->sel[other] == 0 || model->davg[4 * slot] == 0)
        return false;
    const cubridge_dp_net *net =
        &model->embeddings[model->type_one_side ? other : centre + model->type_count * other];
    const double *outputs =
        model_run_net(reader, net, -model->davg[4 * slot] / model->dstd[4 * slot]);
    bool counts = false;
    for (int32_t m = 0; outputs && m < net->layers[net->layer_count - 1].outputs; m++)
        counts |= outputs[m] != 0;
    return counts;
}

/* TensorFlow drops an excluded pair's empty slots, and the other back ends keep them. The converter
 * makes up for that by zeroing the pair's net. That fails if types share their nets, or if a skip
 * connection passes the input on. */
static void warn_of_conversion(node root)
{
    model_reader *reader = root.reader;
    const char *backend = json_string_value(node_member(root, "backend").value);
    if (!backend || !cbr_equal(backend, "TensorFlow") || !reader->model.pairings)
        return;
    size_t types = (size_t)reader->model.type_count, slot = 0;
    for (size_t pair = 0; !reader->warning && pair < types * types; pair++) {
        if (empty_slots_count(reader, (int32_t)(pair / types), (int32_t)(pair % types), slot))
            reader->warning =
                "it was converted from a TensorFlow model with exclude_types, and that has changed "
                "its energies and forces, here as in DeePMD-kit\n  fix  use the .pb itself";
        slot += (size_t)reader->model.sel[pair % types];
    }
}

bool model_from_tree(model_reader *reader)
{
    node root = {reader, reader->tree, ""}, model = node_member(root, "model");
    int32_t width = 0;
    if (!model_is_supported(root) || !model_read_descriptor(model, &width) ||
        !model_read_fitting(model, width) || !read_type_names(node_member(model, "type_map")))
        return false;
    warn_of_conversion(root);
    return true;
}
