/* Gives each custom force its place in the model, and the centroids theirs. */
#include "providers/md/common/model/custom/drafts.h"

#include <string.h>

typedef struct centroid_arrays {
    int32_t *starts, *atoms;
    double *weights;
} centroid_arrays;

static bool add_centroid(md_builder *builder, const md_draft *draft, int32_t number,
                         const centroid_arrays *arrays)
{
    md_model *model = builder->model;
    const cubridge_md_atom_set *set = &draft->given->sets[number];
    int32_t *start = &arrays->starts[model->centroids.members.count++];
    double *weights = arrays->weights + start[0], total = 0;
    start[1] = start[0] + set->count;
    for (int32_t i = 0; i < set->count; i++) {
        arrays->atoms[start[0] + i] = set->atoms[i];
        total += weights[i] = set->weights ? set->weights[i] : model->masses[set->atoms[i]];
    }
    for (int32_t i = 0; i < set->count; i++)
        weights[i] /= total;
    return total != 0 || REJECT_DRAFT(builder, draft, "the weights of set %d add up to 0", number);
}

static bool add_terms(md_builder *builder, const md_draft *draft, const centroid_arrays *centroids)
{
    md_model *model = builder->model;
    const cubridge_md_custom *given = draft->given;
    size_t entries = (size_t)given->count * (size_t)draft->width;
    int32_t *points = cbr_md_keep_copy(builder, given->points, entries, sizeof *points);
    if (!points)
        return false;
    if (given->kind == CUBRIDGE_MD_CUSTOM_CENTROID) {
        for (size_t i = 0; i < entries; i++)
            points[i] += model->atom_count + model->centroids.members.count;
        for (int32_t i = 0; i < given->set_count; i++)
            if (!add_centroid(builder, draft, i, centroids))
                return false;
    }
    md_custom_list *list = &model->custom_lists[model->custom_list_count++];
    *list = (md_custom_list){.booking = draft->booking,
                             .count = given->count,
                             .width = draft->width,
                             .parameter_count = given->parameter_count,
                             .points = points,
                             .parameters = (double *)draft->parameters};
    model->lists_of_customs[draft->booking.custom] = draft->may_be_tuned ? NULL : list;
    return cbr_md_compile(builder, draft, AS_TERM, &list->program) &&
           cbr_md_add_rest_list(builder, draft, list);
}

static bool add_custom(md_builder *builder, md_draft *draft, const centroid_arrays *centroids)
{
    if (is_nonbonded(draft))
        return cbr_md_build_custom_pairs(builder, draft);
    if (draft->given->count == 0) /* it has no energy, whatever its expression */
        return true;
    if (draft->given->kind == CUBRIDGE_MD_CUSTOM_BOND && cbr_md_tune_bonds(builder, draft))
        return builder->status == CUBRIDGE_OK;
    return builder->status == CUBRIDGE_OK && add_terms(builder, draft, centroids);
}

bool cbr_md_build_customs(md_builder *builder)
{
    md_model *model = builder->model;
    size_t count = (size_t)model->custom_count, members = 0, sets = 0;
    for (const md_draft *draft = builder->drafts; count && draft < builder->drafts + count; draft++)
        for (int32_t i = 0; !is_nonbonded(draft) && i < draft->given->set_count; i++, sets++)
            members += (size_t)draft->given->sets[i].count;
    centroid_arrays centroids = {.starts = cbr_md_keep(builder, sets + 1, sizeof(int32_t)),
                                 .atoms = cbr_md_keep(builder, members, sizeof(int32_t)),
                                 .weights = cbr_md_keep(builder, members, sizeof(double))};
    model->centroids = (md_centroids){{0, centroids.starts, centroids.atoms}, centroids.weights};
    model->custom_lists = cbr_md_keep(builder, count, sizeof *model->custom_lists);
    model->lists_of_customs = cbr_md_keep(builder, count, sizeof *model->lists_of_customs);
    model->pair_forces = cbr_md_keep(builder, count, sizeof *model->pair_forces);
    model->tails = cbr_md_keep(builder, count, sizeof *model->tails);
    model->rest_lists = cbr_md_keep(builder, count, sizeof *model->rest_lists);
    for (size_t i = 0; builder->status == CUBRIDGE_OK && i < count; i++)
        add_custom(builder, &builder->drafts[i], &centroids);
    model->registers = cbr_md_keep(builder, (size_t)model->register_count, sizeof(md_register));
    return builder->status == CUBRIDGE_OK && cbr_md_gather_uniforms(builder);
}
