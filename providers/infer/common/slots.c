#include "providers/infer/common/slots.h"

#include "providers/assemble/common/args.h"

infer_slots cbr_lay_out_slots(divider *parts, const infer_ensemble *ensemble, int32_t nloc)
{
    size_t count = (size_t)nloc * (size_t)ensemble->most_slots;
    size_t number = real_bytes(ensemble->networks);
    size_t sections = (size_t)nloc * (size_t)ensemble->networks->model.type_count;
    infer_slots slots = {.neighbours = next_part(parts, count * sizeof(int32_t))};
    slots.filled = next_part(parts, sections * sizeof(int32_t));
    slots.rijs = next_part(parts, 3 * count * number);
    slots.gradients = next_part(parts, 3 * count * number);
    slots.factors = next_part(parts, count * number);
    return slots;
}

void cbr_reserve_assembler(provider_object *owner, slot_assembler *self,
                           cubridge_precision precision, int32_t nall)
{
    if (!is_ok(owner) || nall <= self->capacity)
        return;
    /* An MD code's count of ghosts keeps changing a little. */
    cubridge_assembler_config config = {
        .size = sizeof config, .precision = precision, .max_nall = nall + nall / 16};
    cubridge_assembler_destroy(&self->handle);
    self->handle.table = &cbr_assemble_table;
    owner->status = cbr_assemble_table.create((void *)owner->session, &config, &self->handle.state,
                                              owner->errors.report);
    self->capacity = is_ok(owner) ? config.max_nall : 0;
    self->bytes = (size_t)self->capacity * atom_bytes(ATOM_VIRIALS, precision);
}

/* A slot's gradient goes in whole, as the one component of the variant r, with a factor of 1. */
cubridge_assemble_args cbr_assembly_of(const infer_ensemble *ensemble, int32_t model,
                                       infer_depth depth, infer_slots slots,
                                       assembled_arrays results)
{
    return (cubridge_assemble_args){
        .size = sizeof(cubridge_assemble_args),
        .variant = CUBRIDGE_VARIANT_R,
        .flags = CUBRIDGE_SKIP_EMPTY,
        .nframes = 1,
        .nnei = ensemble->networks[model].model.slots,
        .net_deriv = slots.factors,
        .in_deriv = slots.gradients,
        .rij = slots.rijs,
        .nlist = slots.neighbours,
        .force = results.force,
        .virial = depth >= TO_VIRIAL ? results.virial : NULL,
        .atom_virial = depth == TO_ATOM_VIRIALS && model == 0 ? results.atom_virial : NULL,
    };
}
