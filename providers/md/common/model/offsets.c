/* The global parameters and their offsets, checked and sorted by what they change. */
#include "providers/md/common/model/builder.h"

#include <stdlib.h>
#include <string.h>

/* To copy the entries between two that change is cheaper than a second copy, up to this many. */
enum { WIDEST_GAP = 2048 };

static bool take_globals(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    md_globals *globals = &builder->model->globals;
    if (!cbr_md_check_count(builder, "global parameter", system->parameters,
                            system->parameter_count, MD_MAX_GLOBALS))
        return false;
    globals->count = system->parameter_count;
    globals->given = cbr_md_keep_copy(builder, system->parameters, (size_t)globals->count,
                                      sizeof *globals->given);
    globals->values = cbr_md_keep(builder, (size_t)globals->count, sizeof *globals->values);
    for (int32_t i = 0; builder->status == CUBRIDGE_OK && i < globals->count; i++) {
        const char *name = system->parameters[i].name;
        if (!name || !*name)
            return REJECT(builder, "global parameter %d has no name", i);
        for (int32_t earlier = 0; earlier < i; earlier++)
            if (strcmp(system->parameters[earlier].name, name) == 0)
                return REJECT(builder, "two global parameters are named %.40s", name);
        if (!isfinite(globals->values[i] = system->parameters[i].value))
            return REJECT(builder, "the global parameter %.40s is %g", name, globals->values[i]);
        globals->given[i].name = cbr_md_keep_copy(builder, name, strlen(name) + 1, 1);
    }
    return builder->status == CUBRIDGE_OK;
}

static bool check_offset(md_builder *builder, int32_t number)
{
    const cubridge_md_system *system = builder->system;
    const cubridge_md_offset *offset = &system->offsets[number];
    int32_t list = offset->term_list, count = 0;
    if (list == CUBRIDGE_MD_ATOMS && system->nonbonded)
        count = system->atom_count;
    else if (list >= 0 && list < system->term_list_count &&
             system->term_lists[list].kind == CUBRIDGE_MD_PAIR)
        count = system->term_lists[list].count;
    if (offset->index < 0 || offset->index >= count)
        return REJECT(builder,
                      "offset %d names entry %d of list %d, which is no charged atom or pair term",
                      number, offset->index, list);
    if (offset->parameter < 0 || offset->parameter >= system->parameter_count)
        return REJECT(builder, "offset %d names parameter %d, but there are %d", number,
                      offset->parameter, system->parameter_count);
    if (list != CUBRIDGE_MD_ATOMS)
        return true;
    const cubridge_md_nonbonded *atoms = system->nonbonded;
    if (atoms->mixing == CUBRIDGE_MD_TYPE_TABLE &&
        (offset->scales[1] != 0 || offset->scales[2] != 0))
        return REJECT(builder, "offset %d changes a sigma or an epsilon, which a table has not",
                      number);
    bool has_depth = offset->scales[2] != 0 || (offset->scales[1] != 0 && atoms->epsilons &&
                                                atoms->epsilons[offset->index] != 0);
    builder->offset_marks[offset->index] |= OFFSET_ANY | (has_depth ? OFFSET_LENNARD_JONES : 0);
    return true;
}

/* Offsets of one target keep their order, since that is the order of a sum. */
static int compare_offsets(const void *first, const void *second)
{
    const cubridge_md_offset *a = *(const cubridge_md_offset *const *)first;
    const cubridge_md_offset *b = *(const cubridge_md_offset *const *)second;
    if (a->term_list != b->term_list)
        return a->term_list - b->term_list;
    return a->index != b->index ? a->index - b->index : (a > b) - (a < b);
}

static bool find_targets(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    md_globals *globals = &builder->model->globals;
    size_t count = (size_t)system->offset_count;
    const cubridge_md_offset **order = cbr_md_scratch(builder, count, sizeof *order);
    cubridge_md_offset *sorted = cbr_md_keep(builder, count, sizeof *sorted);
    globals->targets = cbr_md_keep(builder, count, sizeof *globals->targets);
    if (!order || !sorted || !globals->targets)
        return false;
    for (size_t i = 0; i < count; i++)
        order[i] = &system->offsets[i];
    qsort((void *)order, count, sizeof *order, compare_offsets);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = *order[i];
        if (i == 0 || sorted[i].term_list != sorted[i - 1].term_list ||
            sorted[i].index != sorted[i - 1].index)
            globals->targets[globals->target_count++].offsets = &sorted[i];
        md_offset_target *target = &globals->targets[globals->target_count - 1];
        target->offset_count++;
        target->has_lennard_jones = sorted[i].term_list != CUBRIDGE_MD_ATOMS ||
                                    builder->offset_marks[sorted[i].index] & OFFSET_LENNARD_JONES;
    }
    return true;
}

bool cbr_md_build_globals(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    builder->offset_marks = cbr_md_scratch(builder, (size_t)system->atom_count, 1);
    if (!builder->offset_marks || !take_globals(builder) ||
        !cbr_md_check_array(builder, "offset", system->offsets, system->offset_count))
        return false;
    for (int32_t i = 0; i < system->offset_count; i++)
        if (!check_offset(builder, i))
            return false;
    return find_targets(builder);
}

bool cbr_md_offset_atoms(md_builder *builder)
{
    md_globals *globals = &builder->model->globals;
    cubridge_md_nonbonded *given = &builder->nonbonded;
    int32_t atoms = builder->model->atom_count;
    if (!globals->target_count || given->mixing == CUBRIDGE_MD_TYPE_TABLE)
        return true;
    const double **columns[] = {&given->sigmas, &given->epsilons};
    for (int column = 1; column <= 2; column++) {
        double *shifted = cbr_md_scratch(builder, (size_t)atoms, sizeof *shifted);
        const double **values = columns[column - 1];
        if (!shifted ||
            !cbr_md_check_numbers(builder, column == 1 ? "sigma" : "epsilon", *values, atoms, 1, 0))
            return false;
        *values = memcpy(shifted, *values, (size_t)atoms * sizeof *shifted);
        for (md_offset_target *target = globals->targets;
             target < globals->targets + globals->target_count && is_atom(target); target++) {
            target->base[column] = shifted[target->offsets->index];
            shifted[target->offsets->index] = offset_value(target, column, globals->values);
        }
    }
    return true;
}

static void note_change(md_globals *globals, md_change_kind kind, int32_t list, int32_t index)
{
    md_change *last = &globals->changes[larger(globals->change_count - 1, 0)];
    if (globals->change_count && last->kind == kind && last->list == list &&
        index - last->first - last->count <= WIDEST_GAP)
        last->count = index + 1 - last->first;
    else
        globals->changes[globals->change_count++] = (md_change){kind, list, index, 1};
}

/* Returns how many of PME's corrections have a charge with an offset, and lists them if it can. */
static int32_t find_corrections(const md_builder *builder, int32_t *found)
{
    const md_model *model = builder->model;
    int32_t count = 0;
    const md_term_list *list =
        has_mesh(model) ? &model->term_lists[model->term_list_count - 1] : NULL;
    for (int32_t term = 0; list && term < list->count; term++) {
        const int32_t *atoms = list->atoms + 2 * (size_t)term;
        bool changes = builder->offset_marks[atoms[0]] || builder->offset_marks[atoms[1]];
        if (changes && found)
            found[count] = term;
        count += changes;
    }
    return count;
}

bool cbr_md_list_changes(md_builder *builder)
{
    md_model *model = builder->model;
    md_globals *globals = &model->globals;
    size_t count = (size_t)find_corrections(builder, NULL);
    int32_t *corrections = cbr_md_keep(builder, count, sizeof *corrections);
    globals->changes =
        cbr_md_keep(builder, (size_t)globals->target_count + count + 1, sizeof(md_change));
    if (!corrections || !globals->changes)
        return false;
    globals->corrections = corrections;
    globals->correction_count = find_corrections(builder, corrections);
    if (model->uniform_count)
        globals->changes[globals->change_count++] = (md_change){.kind = CHANGED_UNIFORMS};
    for (int32_t i = 0; i < globals->target_count; i++) {
        md_offset_target *target = &globals->targets[i];
        int32_t list = target->offsets->term_list, index = target->offsets->index;
        if (is_atom(target))
            target->base[0] = builder->nonbonded.charges[index];
        else
            memcpy(target->base, model->term_lists[list].parameters + 3 * (size_t)index,
                   sizeof target->base);
        note_change(globals, is_atom(target) ? CHANGED_ATOMS : CHANGED_TERMS, list, index);
    }
    for (size_t i = 0; i < count; i++)
        note_change(globals, CHANGED_TERMS, model->term_list_count - 1, corrections[i]);
    return true;
}
