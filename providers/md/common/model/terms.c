/* The lists of bonded terms, and PME's corrections for excluded pairs. */
#include "providers/md/common/bonded.h"
#include "providers/md/common/model/builder.h"

#include <stdio.h>

static bool check_term(md_builder *builder, const char *what, const cubridge_md_term_list *list,
                       size_t index)
{
    const double *parameters = list->parameters + index * (size_t)term_parameters((int)list->kind);
    bool whole = parameters[0] == floor(parameters[0]);
    if (list->kind == CUBRIDGE_MD_CMAP &&
        !(whole && parameters[0] >= 0 && parameters[0] < builder->model->map_count))
        return REJECT(builder, "%s %zu names map %g, but there are %d", what, index, parameters[0],
                      builder->model->map_count);
    if (list->kind == CUBRIDGE_MD_TORSION && !whole)
        return REJECT(builder, "%s %zu has the periodicity %g", what, index, parameters[0]);
    return true;
}

bool cbr_md_check_terms(md_builder *builder, int32_t number)
{
#define NAME(kind, name, atoms, parameters) [kind] = (name),
    static const char *const names[MD_TERM_KINDS] = {MD_TERMS(NAME)};
    const cubridge_md_term_list *list = &builder->system->term_lists[number];
    if ((unsigned)list->kind >= MD_EXCLUSION_TERM)
        return REJECT(builder, "term list %d is of kind %d", number, (int)list->kind);
    char what[64];
    (void)snprintf(what, sizeof what, "term list %d's %s", number, names[list->kind]);
    int atoms = term_atoms((int)list->kind);
    int parameters = term_parameters((int)list->kind);
    if (!(atoms == 2 ? cbr_md_check_pairs(builder, what, list->atoms, list->count)
                     : cbr_md_check_atoms(builder, what, list->atoms, list->count, atoms)) ||
        !cbr_md_check_numbers(builder, what, list->parameters, list->count, parameters, -INFINITY))
        return false;
    for (size_t i = 0; i < (size_t)list->count; i++)
        if (!check_term(builder, what, list, i))
            return false;
    return true;
}

static bool copy_list(md_builder *builder, int32_t number, md_term_list *copy)
{
    const cubridge_md_system *system = builder->system;
    const cubridge_md_term_list *list = &system->term_lists[number];
    int32_t group = system->term_groups ? system->term_groups[number] : 0;
    if (!cbr_md_check_terms(builder, number) || !cbr_md_check_group(builder, group))
        return false;
    size_t count = (size_t)list->count;
    int atoms = term_atoms((int)list->kind);
    int parameters = term_parameters((int)list->kind);
    *copy = (md_term_list){
        .kind = (int32_t)list->kind,
        .count = list->count,
        .moving_count = list->count,
        .periodic = list->periodic,
        .booking = {NO_CUSTOM, group},
        .atoms = cbr_md_keep_copy(builder, list->atoms, count * (size_t)atoms, sizeof(int32_t)),
        .parameters =
            cbr_md_keep_copy(builder, list->parameters, count * (size_t)parameters, sizeof(double)),
    };
    return builder->status == CUBRIDGE_OK;
}

/* A constraint between atoms that have no mass is not enforced. */
static bool is_held(const md_model *model, int32_t atom, int32_t other)
{
    return model->masses[atom] > 0 && row_holds(&model->constrained, atom, other);
}

static bool may_have_charge(const md_builder *builder, int32_t atom)
{
    return builder->nonbonded.charges[atom] != 0 || builder->offset_marks[atom];
}

/* Adds the charged, excluded pairs that are constrained, or those that are not. */
static void add_exclusions(const md_builder *builder, bool constrained, int32_t *count,
                           int32_t *atoms, double *parameters)
{
    const md_model *model = builder->model;
    const md_csr *rows = &model->nonbonded->exclusions;
    const double *charges = builder->nonbonded.charges;
    for (int32_t atom = 0; atom < rows->count; atom++) {
        for (int32_t i = rows->starts[atom]; i < rows->starts[atom + 1]; i++) {
            int32_t other = rows->items[i];
            if (other < atom || !may_have_charge(builder, atom) ||
                !may_have_charge(builder, other) || is_held(model, atom, other) != constrained)
                continue;
            size_t at = 2 * (size_t)(*count)++;
            atoms[at] = atom;
            atoms[at + 1] = other;
            parameters[at] = charges[atom] * charges[other];
            parameters[at + 1] = model->nonbonded->alpha;
        }
    }
}

bool cbr_md_build_corrections(md_builder *builder)
{
    md_model *model = builder->model;
    if (!has_mesh(model))
        return true;
    md_term_list *list = &model->term_lists[model->term_list_count++];
    const md_csr *rows = &model->nonbonded->exclusions;
    size_t ends = (size_t)rows->starts[rows->count];
    int32_t *atoms = cbr_md_keep(builder, ends, sizeof *atoms);
    double *parameters = cbr_md_keep(builder, ends, sizeof *parameters);
    if (!atoms || !parameters)
        return false;
    *list = (md_term_list){.kind = MD_EXCLUSION_TERM,
                           .booking = model->nonbonded->coulomb_booking,
                           .atoms = atoms,
                           .parameters = parameters,
                           .periodic = builder->nonbonded.periodic_exclusions};
    add_exclusions(builder, false, &list->count, atoms, parameters);
    list->moving_count = list->count;
    add_exclusions(builder, true, &list->count, atoms, parameters);
    return true;
}

bool cbr_md_build_terms(md_builder *builder)
{
    md_model *model = builder->model;
    model->public_list_count = builder->system->term_list_count;
    model->term_list_count = model->public_list_count;
    size_t room = (size_t)model->public_list_count + (size_t)model->custom_count + 1;
    md_term_list *lists = cbr_md_keep(builder, room, sizeof *lists);
    model->term_lists = lists;
    if (!lists)
        return false;
    int64_t total = 0;
    for (int32_t i = 0; i < model->public_list_count; i++) {
        if (!copy_list(builder, i, &lists[i]))
            return false;
        if ((total += lists[i].count) > MD_MAX_ROWS)
            return REJECT(builder, "there are more than %d terms", MD_MAX_ROWS);
    }
    return true;
}
