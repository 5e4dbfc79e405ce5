/* New parameters for one list of terms, where nothing else follows from them. */
#include "providers/md/common/bonded.h"
#include "providers/md/common/model/builder.h"

static bool has_offsets(const md_globals *globals, int32_t list)
{
    for (int32_t i = 0; i < globals->change_count; i++)
        if (globals->changes[i].kind == CHANGED_TERMS && globals->changes[i].list == list)
            return true;
    return false;
}

static void read_terms(md_builder *builder, int32_t index, md_change *change)
{
    const md_term_list *list = &builder->model->term_lists[index];
    const cubridge_md_term_list *given = &builder->system->term_lists[index];
    if ((int32_t)given->kind != list->kind || given->count != list->count ||
        has_offsets(&builder->model->globals, index) || !cbr_md_check_terms(builder, index))
        return;
    for (size_t i = 0; i < (size_t)list->count * (size_t)term_parameters(list->kind); i++)
        list->parameters[i] = given->parameters[i];
    *change = (md_change){CHANGED_TERMS, index, 0, list->count};
}

static void read_custom(md_builder *builder, int32_t index, md_change *change)
{
    md_model *model = builder->model;
    const md_custom_list *list = model->lists_of_customs[index];
    const cubridge_md_custom *given = builder->system->customs[index];
    if (!list || given->count != list->count || given->parameter_count != list->parameter_count ||
        !list->parameter_count ||
        !cbr_md_check_finite(builder, "parameter row", given->parameters, list->count,
                             list->parameter_count))
        return;
    memcpy(list->parameters, given->parameters,
           (size_t)list->count * (size_t)list->parameter_count * sizeof(double));
    for (int32_t i = 0; i < model->rest_list_count; i++)
        model->rest_lists[i].is_stale |= model->rest_lists[i].source == list;
    *change =
        (md_change){CHANGED_CUSTOM_TERMS, (int32_t)(list - model->custom_lists), 0, list->count};
}

cubridge_status cbr_md_read_again(md_model *model, const cubridge_md_system *system,
                                  cubridge_md_part part, int32_t index, md_change *change,
                                  error_sink errors)
{
    md_builder builder = {.system = system, .model = model, .errors = errors};
    bool is_custom = part == CUBRIDGE_MD_ONE_CUSTOM;
    int32_t count = is_custom ? smaller(model->custom_count, system->custom_count)
                              : smaller(model->public_list_count, system->term_list_count);
    *change = (md_change){.count = -1};
    if (index < 0 || index >= count || (!is_custom && !system->term_lists))
        return REFUSE(errors, "give its index in the system", "there is no %s %d",
                      is_custom ? "custom force" : "term list", index);
    (is_custom ? read_custom : read_terms)(&builder, index, change);
    return builder.status;
}
