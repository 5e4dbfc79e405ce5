/* What a provider implements of inference. The engine does the rest: it checks the arguments, sorts
 * each frame, words the findings, and adds the biases.
 *
 * A backend leaves each slot's gradient and displacement in arrays over the whole frame, and has
 * the provider's own assembler turn those into forces and virials. */
#ifndef PROVIDERS_INFER_BACKEND_H
#define PROVIDERS_INFER_BACKEND_H

#include "providers/infer/common/frame.h"
#include "providers/infer/common/network.h"

/* Host arrays of the working precision. Without `force`, there is no backward pass. */
typedef struct infer_results {
    void *energies; /* by centre, without the biases */
    void *force, *virial, *atom_virial;
    infer_findings findings;
} infer_results;

typedef struct infer_backend {
    /* The network outlives the state. Sets `*state` to what must be destroyed, even if it fails. */
    cubridge_status (*create)(void *session, const infer_network *network, uint32_t flags,
                              void **state, error_sink errors);
    void (*destroy)(void *state);

    /* A centre has room for `candidates` neighbours before they are truncated. If the findings ask
     * for more, the results mean nothing. */
    cubridge_status (*run)(void *state, const infer_frame *frame, int32_t candidates,
                           const cubridge_assembler *assembler, infer_results *results,
                           error_sink errors);
    uint64_t (*memory_bytes)(const void *state);
} infer_backend;

/* A slot's gradient goes in whole, as the one component of the variant r, with a factor of 1. */
static inline cubridge_assemble_args assembly_of(const infer_frame *frame, const infer_model *model)
{
    return (cubridge_assemble_args){sizeof(cubridge_assemble_args),
                                    CUBRIDGE_VARIANT_R,
                                    CUBRIDGE_SKIP_EMPTY,
                                    1,
                                    frame->nloc,
                                    frame->nall,
                                    model->slots};
}

/* Each provider defines this. The engine's table serves them all. */
extern const infer_backend cbr_infer_backend;

extern const cubridge_infer_table cbr_infer_table;

#endif
