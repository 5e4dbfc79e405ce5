/* Whether a call makes sense, and the words for a frame that does not. */
#ifndef PROVIDERS_INFER_COMMON_CHECK_ARGS_H
#define PROVIDERS_INFER_COMMON_CHECK_ARGS_H

#include "providers/infer/common/ensemble.h"
#include "providers/infer/common/faults.h"

/* This reads none of the call's arrays. */
cubridge_status cbr_check_infer_shape(const infer_ensemble *ensemble,
                                      const cubridge_infer_args *args, error_sink errors);

/* This reads those that are on the host. A GPU checks the others as it sorts each frame. */
cubridge_status cbr_check_infer_arrays(const infer_ensemble *ensemble,
                                       const cubridge_infer_args *args, error_sink errors);

cubridge_status cbr_explain_infer_fault(infer_fault fault, error_sink errors);

#endif
