/* One frame, sorted for the search. */
#ifndef PROVIDERS_INFER_CPU_FRAME_H
#define PROVIDERS_INFER_CPU_FRAME_H

#include "providers/infer/common/layout.h"
#include "providers/runtime/common/fail.h"

typedef struct infer_frame {
    infer_scene scene; /* whose centres are by type */
    int32_t nloc, nall;
    int32_t atom_count;

    /* Type t's centres are those from type_starts[t] up to the next. */
    int32_t type_starts[CUBRIDGE_DP_MAX_TYPES + 1];
    int32_t centre_count;

    void *memory; /* is kept from one frame to the next */
    size_t bytes;
} infer_frame;

cubridge_status cbr_sort_frame(const infer_model *model, const cubridge_infer_args *args,
                               int32_t index, infer_frame *frame, error_sink errors);

#endif
