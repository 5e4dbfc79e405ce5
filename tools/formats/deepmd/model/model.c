/* The model as a whole, and the names of its types. */
#include "tools/formats/deepmd/model/parts.h"

static bool read_type_names(node names)
{
    model_reader *reader = names.reader;
    size_t count;
    if (!node_length(names, &count))
        return false;
    if (count == 0)
        return true;
    if (!node_has_length(names, (size_t)reader->model.type_count) ||
        !(reader->type_names = model_alloc(reader, count, sizeof *reader->type_names)))
        return false;
    for (size_t type = 0; type < count; type++) {
        const char *name;
        if (!node_text(node_item(names, type), &name))
            return false;
        reader->type_names[type] = cbr_copy(&reader->arena, name);
    }
    return true;
}

bool model_from_tree(model_reader *reader)
{
    node root = {reader, reader->tree, ""}, model = node_member(root, "model");
    int32_t width = 0;
    reader->model.size = sizeof reader->model;
    return model_is_supported(root) && model_read_descriptor(model, &width) &&
           model_read_fitting(model, width) && read_type_names(node_member(model, "type_map"));
}
