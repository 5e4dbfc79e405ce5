/* Checks each custom force, and drafts it. */
#include "providers/md/common/model/custom/drafts.h"

#include <stdio.h>

enum { MAX_SETS = 2 * UINT16_MAX, LABEL_SIZE = 100 };

static bool is_name(const char *name)
{
    return name && *name;
}

static bool check_names(md_builder *builder, const md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    if (!cbr_md_check_count(builder, "parameter name", given->parameter_names,
                            given->parameter_count, MAX_OWN_PARAMETERS) ||
        !cbr_md_check_count(builder, "computed value", given->computed_values,
                            given->computed_value_count, MAX_COMPUTED_VALUES))
        return false;
    for (int32_t i = 0; i < given->parameter_count; i++)
        if (!is_name(given->parameter_names[i]))
            return REJECT_DRAFT(builder, draft, "parameter %d has no name", i);
    for (int32_t i = 0; i < given->computed_value_count; i++)
        if (!is_name(given->computed_values[i].name) || !given->computed_values[i].expression)
            return REJECT_DRAFT(builder, draft, "computed value %d has no name or no expression",
                                i);
    return true;
}

static bool check_sets(md_builder *builder, const md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    if (!cbr_md_check_count(builder, "set", given->sets, given->set_count,
                            is_nonbonded(draft) ? MAX_SETS : CUBRIDGE_MD_MAX_ATOMS))
        return false;
    for (int32_t i = 0; i < given->set_count; i++) {
        const cubridge_md_atom_set *set = &given->sets[i];
        if (!cbr_md_check_atoms(builder, "set member", set->atoms, set->count, 1) ||
            (set->weights && !cbr_md_check_finite(builder, "weight", set->weights, set->count, 1)))
            return false;
        if ((builder->set_members += set->count + 1) > MD_MAX_ROWS)
            return REJECT_DRAFT(builder, draft, "the sets have more than %d atoms", MD_MAX_ROWS);
    }
    return true;
}

static bool check_terms(md_builder *builder, const md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    if (draft->width < 1 || draft->width > MAX_POINTS_OF_TERM)
        return REJECT_DRAFT(builder, draft, "a term has %d points; it must have from 1 to %d",
                            draft->width, MAX_POINTS_OF_TERM);
    if (given->kind == CUBRIDGE_MD_CUSTOM_CENTROID)
        return cbr_md_check_indices(builder, "term", given->points, given->count, draft->width,
                                    "set", given->set_count);
    return given->kind == CUBRIDGE_MD_CUSTOM_BOND
               ? cbr_md_check_pairs(builder, "term", given->points, given->count)
               : cbr_md_check_atoms(builder, "term", given->points, given->count, draft->width);
}

static bool check_pairs(md_builder *builder, md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    if (given->count != builder->model->atom_count)
        return REJECT_DRAFT(builder, draft, "it has %d atoms, and the system has %d", given->count,
                            builder->model->atom_count);
    if (given->set_count % 2)
        return REJECT_DRAFT(builder, draft, "it has %d sets, and each interaction group needs two",
                            given->set_count);
    bool has_cutoff = given->cutoff != 0 || given->periodic;
    draft->cutoff = has_cutoff ? given->cutoff : INFINITY;
    return (!has_cutoff || cbr_md_check_cutoff(builder, given->cutoff, given->switch_distance)) &&
           cbr_md_check_pairs(builder, "exclusion", given->exclusions, given->exclusion_count) &&
           cbr_md_partners(builder, given->exclusions, given->exclusion_count, &draft->exclusions);
}

static bool copy_parameters(md_builder *builder, md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    if (given->parameter_count && !cbr_md_check_finite(builder, "parameter row", given->parameters,
                                                       given->count, given->parameter_count))
        return false;
    draft->parameters =
        cbr_md_keep_copy(builder, given->parameters,
                         (size_t)given->count * (size_t)given->parameter_count, sizeof(double));
    return draft->parameters != NULL;
}

static bool fill_draft(md_builder *builder, md_draft *draft)
{
    static const int32_t widths[] = {[CUBRIDGE_MD_CUSTOM_BOND] = 2,
                                     [CUBRIDGE_MD_CUSTOM_ANGLE] = 3,
                                     [CUBRIDGE_MD_CUSTOM_TORSION] = 4,
                                     [CUBRIDGE_MD_CUSTOM_EXTERNAL] = 1,
                                     [CUBRIDGE_MD_CUSTOM_NONBONDED] = 2};
    const cubridge_md_custom *given = draft->given;
    if ((unsigned)given->kind >= COUNT_OF(widths))
        return REJECT_DRAFT(builder, draft, "it is of kind %d", (int)given->kind);
    if (!given->energy)
        return REJECT_DRAFT(builder, draft, "its %s is NULL", "energy");
    draft->width = widths[given->kind] ? widths[given->kind] : given->width;
    builder->subject = draft->label;
    bool is_sound =
        cbr_md_check_group(builder, given->group) && check_names(builder, draft) &&
        check_sets(builder, draft) &&
        (is_nonbonded(draft) ? check_pairs(builder, draft) : check_terms(builder, draft)) &&
        copy_parameters(builder, draft) && cbr_md_build_tables(builder, draft);
    builder->subject = NULL;
    if (!is_sound || !is_nonbonded(draft))
        return is_sound;
    md_expander parsed; /* so that a fault is found even if no pair needs the expression */
    return cbr_md_begin_expanding(builder, draft, &parsed) &&
           cbr_md_classify(builder, draft->parameters, given->count,
                           (size_t)given->parameter_count * sizeof(double), &draft->types) &&
           cbr_md_find_laws(builder, draft);
}

bool cbr_md_draft_customs(md_builder *builder)
{
    int32_t count = builder->model->custom_count = builder->system->custom_count;
    if (count == 0)
        return true;
    builder->drafts = cbr_md_scratch(builder, (size_t)count, sizeof *builder->drafts);
    builder->workshop = cbr_md_scratch(builder, 1, sizeof *builder->workshop);
    for (int32_t i = 0; i < count; i++) {
        const cubridge_md_custom *given = builder->system->customs[i];
        char *label = cbr_md_keep(builder, LABEL_SIZE, 1);
        if (!label || !builder->drafts || !builder->workshop)
            return false;
        if (is_name(given->name))
            (void)snprintf(label, LABEL_SIZE, "%s", given->name);
        else
            (void)snprintf(label, LABEL_SIZE, "custom force %d", i);
        builder->drafts[i] =
            (md_draft){.given = given, .booking = {i, given->group}, .label = label};
        if (!fill_draft(builder, &builder->drafts[i]))
            return false;
    }
    return true;
}
