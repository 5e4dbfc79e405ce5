/* What a provider implements of inference. The engine does the rest: it checks the arguments, sorts
 * each frame, words the findings, and adds the biases.
 *
 * A backend leaves each slot's gradient and displacement in arrays over the whole frame, and has
 * the provider's own assembler turn those into forces and virials. */
#ifndef PROVIDERS_INFER_COMMON_BACKEND_H
#define PROVIDERS_INFER_COMMON_BACKEND_H

#include "providers/infer/common/ensemble.h"
#include "providers/infer/common/frame.h"
#include "providers/runtime/common/object.h"

/* Host arrays of the working precision. Without `force`, there is no backward pass. */
typedef struct infer_results {
    void *energies; /* by centre, without the biases */
    void *force, *virial, *atom_virial;
    infer_findings findings;
} infer_results;

/* One model's turn at a frame. */
typedef struct infer_pass {
    int32_t model;

    /* The last pass, at the same frame, has left this model's rows. There is then no search. */
    bool has_rows;

    /* A centre has room for this many neighbours before they are truncated. If the findings ask for
     * more, the results mean nothing. */
    int32_t candidates;
} infer_pass;

typedef struct infer_backend {
    /* The ensemble outlives the state. Sets `*state` to what must be destroyed, even if it fails.
     */
    cubridge_status (*create)(void *session, const infer_ensemble *ensemble, uint32_t flags,
                              void **state, error_sink errors);
    void (*destroy)(void *state);

    cubridge_status (*run)(void *state, const infer_frame *frame, infer_pass pass,
                           const cubridge_assembler *assembler, infer_results *results,
                           error_sink errors);
    uint64_t (*memory_bytes)(const void *state);
} infer_backend;

static inline infer_slots lay_out_slots(divider *parts, const infer_network *network, int32_t nloc)
{
    size_t count = (size_t)nloc * (size_t)network->model.slots, number = real_bytes(network);
    infer_slots slots = {.neighbours = next_part(parts, count * sizeof(int32_t))};
    slots.filled =
        next_part(parts, (size_t)nloc * (size_t)network->model.type_count * sizeof(int32_t));
    slots.rijs = next_part(parts, 3 * count * number);
    slots.gradients = next_part(parts, 3 * count * number);
    slots.factors = next_part(parts, count * number);
    return slots;
}

/* A slot's gradient goes in whole, as the one component of the variant r, with a factor of 1. */
static inline cubridge_assemble_args assembly_of(const infer_frame *frame, const infer_model *model,
                                                 const infer_slots *slots,
                                                 const infer_results *results)
{
    return (cubridge_assemble_args){
        .size = sizeof(cubridge_assemble_args),
        .variant = CUBRIDGE_VARIANT_R,
        .flags = CUBRIDGE_SKIP_EMPTY,
        .nframes = 1,
        .nloc = frame->nloc,
        .nall = frame->nall,
        .nnei = model->slots,
        .net_deriv = slots->factors,
        .in_deriv = slots->gradients,
        .rij = slots->rijs,
        .nlist = slots->neighbours,
        .force = results->force,
        .virial = results->virial,
        .atom_virial = results->atom_virial,
    };
}

/* Each provider defines this. The engine's table serves them all. */
extern const infer_backend cbr_infer_backend;

extern const cubridge_infer_table cbr_infer_table;

#endif
