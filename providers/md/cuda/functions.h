/* What MD needs of the driver beyond the session's functions, and of cuFFT. */
#ifndef PROVIDERS_CUDA_MD_FUNCTIONS_H
#define PROVIDERS_CUDA_MD_FUNCTIONS_H

#include "providers/md/cuda/cufft_abi.h"
#include "providers/runtime/cuda/driver.h"

/* The oldest drivers of CUDA 11 lack the call that takes flags. */
#if CUDA_VERSION >= 12000
#define INSTANTIATE_FUNCTION(X) X(cuGraphInstantiateWithFlags)
#else
#define INSTANTIATE_FUNCTION(X) X(cuGraphInstantiate)
#endif

/* The oldest driver of this toolkit's major has all of these. */
#define MD_DRIVER_FUNCTIONS(X)     \
    X(cuCtxGetStreamPriorityRange) \
    X(cuEventCreate)               \
    X(cuEventDestroy)              \
    X(cuEventRecord)               \
    X(cuGraphDestroy)              \
    X(cuGraphExecDestroy)          \
    INSTANTIATE_FUNCTION(X)        \
    X(cuGraphLaunch)               \
    X(cuStreamBeginCapture)        \
    X(cuStreamCreateWithPriority)  \
    X(cuStreamDestroy)             \
    X(cuStreamEndCapture)          \
    X(cuStreamWaitEvent)

typedef struct md_functions {
#define DECLARE_FIELD(function) __typeof__(function) *(function);
    DRIVER_FUNCTIONS(DECLARE_FIELD)
    MD_DRIVER_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
#define DECLARE_FIELD(function, ...) int (*(function))(__VA_ARGS__);
    CUFFT_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
} md_functions;

cubridge_status cbr_load_md_functions(md_functions *functions, error_sink errors);

cubridge_status cbr_cufft_status(error_sink errors, const char *function, int result);

#endif
