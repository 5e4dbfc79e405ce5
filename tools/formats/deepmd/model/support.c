/* What is refused. Unknown keys are ignored, since DeePMD-kit raises "@version" for any that
 * changes a result. */
#include "tools/formats/deepmd/model/parts.h"

#include "loader/base/text.h"

static bool is_of_type(node part, const char *type, const char *alias)
{
    const char *found;
    node entry = node_member(part, "type");
    if (!node_text(entry, &found))
        return false;
    return cbr_equal(found, type) || cbr_equal(found, alias) ||
           model_refused(part.reader, "%s is %.40s, and only %s is supported" MODEL_UNSUPPORTED_FIX,
                         entry.path, found, type);
}

static bool is_of_version(node part, int32_t latest)
{
    int32_t version = 1;
    node entry = node_member(part, "@version");
    if (node_present(entry) && !node_integer(entry, 0, INT32_MAX, &version))
        return false;
    return version <= latest ||
           model_refused(part.reader,
                         "%s is %d, and versions up to %d are supported\n"
                         "  fix  update cubridge, or write the model with DeePMD-kit 3.2",
                         entry.path, version, latest);
}

static bool lacks(node part, const char *option)
{
    node entry = node_member(part, option);
    bool off = !node_present(entry) || json_is_false(entry.value) ||
               (json_is_number(entry.value) && json_number_value(entry.value) == 0);
    return off ||
           model_refused(part.reader, "%s is set, and is not supported" MODEL_UNSUPPORTED_FIX,
                         entry.path);
}

static bool descriptor_is_supported(node descriptor)
{
    return is_of_type(descriptor, "se_e2_a", "se_a") && is_of_version(descriptor, 3) &&
           lacks(descriptor, "spin") && lacks(descriptor, "use_exp_switch") &&
           lacks(node_member(descriptor, "env_mat"), "use_exp_switch");
}

static bool fitting_is_supported(node fitting)
{
    return is_of_type(fitting, "ener", "ener") && is_of_version(fitting, 4) &&
           lacks(fitting, "numb_fparam") && lacks(fitting, "numb_aparam") &&
           lacks(fitting, "spin") && lacks(fitting, "tot_ener_zero");
}

bool model_is_supported(node root)
{
    node model = node_member(root, "model"), script = node_member(root, "model_def_script");
    if (!json_is_object(model.value))
        return model_damaged(root.reader, "it has no entry `model`, as a DeePMD-kit model does");
    if (node_present(node_member(model, "backbone_model")))
        return model_refused(
            root.reader, "it is a model with spin, which is not supported" MODEL_UNSUPPORTED_FIX);
    if (!node_present(node_member(model, "type")) &&
        node_present(node_member(model, "fitting_net")))
        return model_refused(root.reader, "it is the input of a training, and has no weights\n"
                                          "  fix  train it with dp train, and then dp freeze");
    return is_of_type(model, "standard", "standard") && is_of_version(model, 2) &&
           lacks(model, "spin") && lacks(model, "type_embedding") && lacks(script, "modifier") &&
           lacks(script, "use_srtab") &&
           descriptor_is_supported(node_member(model, "descriptor")) &&
           fitting_is_supported(node_member(model, "fitting"));
}
