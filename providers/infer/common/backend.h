/* What a provider implements of inference. The engine does the rest: it builds the models, checks
 * the arguments, and words the faults. */
#ifndef PROVIDERS_INFER_COMMON_BACKEND_H
#define PROVIDERS_INFER_COMMON_BACKEND_H

#include "providers/infer/common/faults.h"
#include "providers/infer/common/slots.h"

typedef struct infer_backend {
    /* The ensemble outlives the state. Sets `*state` to what must be destroyed, even if it fails.
     */
    cubridge_status (*create)(void *session, const infer_ensemble *ensemble, uint32_t flags,
                              void **state, error_sink errors);
    void (*destroy)(void *state);

    /* Takes a call on host arrays, in which nloc is not 0. It stops at a fault, which is no error
     * of its own, and counts the frames that it has delivered in `*done`. */
    cubridge_status (*run)(void *state, const cubridge_infer_args *args, int32_t *done,
                           infer_outcome *outcome, error_sink errors);

    /* These take a call on device arrays, and are NULL on the CPU. The first comes before any array
     * is read, and says whether each is where it should be. */
    cubridge_status (*check_places)(void *state, const cubridge_infer_args *args,
                                    error_sink errors);
    cubridge_status (*queue)(void *state, const cubridge_infer_args *args, error_sink errors);
    cubridge_status (*wait)(void *state, void *stream, infer_outcome *outcome, error_sink errors);

    uint64_t (*memory_bytes)(const void *state);
} infer_backend;

/* Each provider defines this. The engine's table serves them all. */
extern const infer_backend cbr_infer_backend;

extern const cubridge_infer_table cbr_infer_table;

#endif
