/* Setting the global parameters. All that follows from them is a function of their values alone,
 * so a restart has the same bits whatever values came before. */
#include "providers/md/common/expression/emit.h"
#include "providers/md/common/model/builder.h"

#include <string.h>

static cubridge_status check_target(const md_globals *globals, const md_offset_target *target,
                                    const double *values, error_sink errors)
{
    static const char *const names[] = {"charge", "sigma", "epsilon"};
    const cubridge_md_offset *first = target->offsets;
    for (int column = 0; column < 3; column++) {
        double value = offset_value(target, column, values);
        if (!(fabs(value) <= MD_MAX_PARAMETER) || (column > 0 && value < 0))
            return REFUSE(errors, "keep the parameter within the range that its offsets allow",
                          "with %.40s at %g, the %s of %s %d would be %g",
                          globals->given[first->parameter].name, values[first->parameter],
                          names[column], is_atom(target) ? "atom" : "pair term", first->index,
                          value);
    }
    return CUBRIDGE_OK;
}

cubridge_status cbr_md_check_globals(const md_model *model, const double *values, error_sink errors)
{
    const md_globals *globals = &model->globals;
    for (int32_t i = 0; i < globals->count; i++) {
        const cubridge_md_parameter *given = &globals->given[i];
        if (!isfinite(values[i]))
            return REFUSE(errors, "give finite numbers", "the parameter %.40s is %g", given->name,
                          values[i]);
        if (given->fixed && values[i] != given->value)
            return REFUSE(errors, "do not call it fixed, if it is to change",
                          "the parameter %.40s is fixed at %g, and cannot become %g", given->name,
                          given->value, values[i]);
    }
    cubridge_status status = CUBRIDGE_OK;
    for (int32_t i = 0; status == CUBRIDGE_OK && i < globals->target_count; i++)
        status = check_target(globals, &globals->targets[i], values, errors);
    return status;
}

static void offset_atom(md_nonbonded *nonbonded, int32_t atom, const md_offset_target *target,
                        const double *row)
{
    nonbonded->exact_charges[atom] = row[0];
    nonbonded->charges[atom] = kernel_charge(row[0]);
    add_charge(&nonbonded->all_charges, row[0]);
    if (!target->has_lennard_jones)
        return;
    md_mixed_atom mixed = mixed_atom_of(row[1], row[2], nonbonded->mixing);
    mixed.epsilon_part = mixed.epsilon_part == 0 ? -0.0F : mixed.epsilon_part;
    nonbonded->lj[atom].mixed = mixed;
}

static void apply_offsets(md_model *model)
{
    const md_globals *globals = &model->globals;
    md_nonbonded *nonbonded = model->nonbonded;
    if (nonbonded)
        nonbonded->all_charges = nonbonded->steady_charges;
    for (int32_t i = 0; i < globals->target_count; i++) {
        const md_offset_target *target = &globals->targets[i];
        int32_t list = target->offsets->term_list, index = target->offsets->index;
        double row[3];
        for (int column = 0; column < 3; column++)
            row[column] = offset_value(target, column, globals->values);
        if (nonbonded && is_atom(target))
            offset_atom(nonbonded, index, target, row);
        else
            memcpy(model->term_lists[list].parameters + 3 * (size_t)index, row, sizeof row);
    }
    for (int32_t i = 0; nonbonded && i < globals->correction_count; i++) {
        const md_term_list *list = &model->term_lists[model->term_list_count - 1];
        size_t at = 2 * (size_t)globals->corrections[i];
        list->parameters[at] = nonbonded->exact_charges[list->atoms[at]] *
                               nonbonded->exact_charges[list->atoms[at + 1]];
    }
}

static bool reads_any(const md_program *program, const double *old, const double *values)
{
    for (int32_t i = 0; i < program->prologue_length; i++) {
        const md_node *read = &program->prologue[i];
        if (read->operation == OP_GLOBAL && old[read->index] != values[read->index])
            return true;
    }
    return false;
}

void cbr_md_set_globals(md_model *model, const double *values)
{
    double *own = model->globals.values;
    for (int32_t i = 0; i < model->tail_count; i++)
        model->tails[i].is_stale |= reads_any(&model->tails[i].program, own, values);
    for (int32_t i = 0; i < model->rest_list_count; i++)
        model->rest_lists[i].is_stale |=
            reads_any(&model->rest_lists[i].source->program, own, values);
    for (int32_t i = 0; i < model->globals.count; i++)
        own[i] = values[i];
    for (const md_program *each = model->programs; each; each = each->next)
        cbr_md_run_prologue(each, own);
    apply_offsets(model);
}
