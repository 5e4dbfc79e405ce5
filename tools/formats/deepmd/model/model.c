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

/* TensorFlow drops an excluded pair's empty slots, and the other back ends keep them. The converter
 * makes up for that with nets that give zeros, which it cannot where types share their nets. */
static void warn_of_conversion(node root)
{
    const cubridge_dp_model *model = &root.reader->model;
    const json_t *excluded =
        node_member(node_member(node_member(root, "model"), "descriptor"), "exclude_types").value;
    const char *backend = json_string_value(node_member(root, "backend").value);
    if (backend && cbr_equal(backend, "TensorFlow") && model->type_one_side &&
        json_array_size(excluded))
        root.reader->warning =
            "it was converted from a TensorFlow model with type_one_side and exclude_types. "
            "That conversion changes the energies and forces, here as in DeePMD-kit.\n  fix  use "
            "the .pb itself";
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
