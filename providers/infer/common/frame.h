/* One frame, sorted on the host for a backend. */
#ifndef PROVIDERS_INFER_COMMON_FRAME_H
#define PROVIDERS_INFER_COMMON_FRAME_H

#include "providers/infer/common/layout.h"
#include "providers/runtime/common/fail.h"

typedef struct infer_frame {
    infer_scene scene;
    int32_t nloc, nall;
    int32_t atom_count;
    int64_t list_length;

    /* Type t's centres are those from type_starts[t] up to the next. */
    int32_t type_starts[CUBRIDGE_DP_MAX_TYPES + 1];
    int32_t centre_count;

    void *memory; /* is kept from one frame to the next */
    size_t bytes;
} infer_frame;

/* Checks all that the frames of a call share, and their coordinates and cells. */
cubridge_status cbr_check_infer_args(const infer_model *model, const cubridge_infer_args *args,
                                     error_sink errors);

cubridge_status cbr_sort_frame(const infer_model *model, const cubridge_infer_args *args,
                               int32_t index, infer_frame *frame, error_sink errors);

/* Fills the rows that turn a position into fractions of the cell's vectors, and the distances
 * between its opposite faces. A flat cell gives NaN or 0 there. */
void cbr_invert_cell(const double *cell, double inverse[3][3], double heights[3]);

#endif
