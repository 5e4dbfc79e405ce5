/* A backend leaves each slot's gradient and displacement in arrays over the whole frame, and has
 * the provider's own assembler turn those into forces and virials. */
#ifndef PROVIDERS_INFER_COMMON_SLOTS_H
#define PROVIDERS_INFER_COMMON_SLOTS_H

#include "providers/infer/common/ensemble.h"
#include "providers/infer/common/outputs.h"
#include "providers/runtime/common/object.h"

/* An assembler that grows. It starts zeroed. */
typedef struct slot_assembler {
    cubridge_assembler handle;
    int32_t capacity; /* in atoms */
    uint64_t bytes;
} slot_assembler;

/* Where an assembly's results go, in the working precision. */
typedef struct assembled_arrays {
    void *force, *virial, *atom_virial;
} assembled_arrays;

/* The arrays are large enough for any of the models. */
infer_slots cbr_lay_out_slots(divider *parts, const infer_ensemble *ensemble, int32_t nloc);

void cbr_reserve_assembler(provider_object *owner, slot_assembler *self,
                           cubridge_precision precision, int32_t nall);

/* Only the first model has atoms' virials. The caller adds nloc, nall, and where the memory is. */
cubridge_assemble_args cbr_assembly_of(const infer_ensemble *ensemble, int32_t model,
                                       infer_depth depth, infer_slots slots,
                                       assembled_arrays results);

#endif
