/* What MD needs of the driver beyond the session's functions, and of cuFFT. */
#ifndef PROVIDERS_MD_CUDA_FUNCTIONS_H
#define PROVIDERS_MD_CUDA_FUNCTIONS_H

#include "providers/md/cuda/cufft_abi.h"
#include "providers/runtime/cuda/driver.h"

/* The oldest driver of this toolkit's major has all of these. */
#define MD_DRIVER_FUNCTIONS(X)     \
    X(cuCtxGetStreamPriorityRange) \
    X(cuEventCreate)               \
    X(cuEventDestroy)              \
    X(cuEventRecord)               \
    X(cuStreamCreateWithPriority)  \
    X(cuStreamDestroy)             \
    X(cuStreamWaitEvent)

typedef struct md_functions {
    MD_DRIVER_FUNCTIONS(DRIVER_FIELD)
    CUFFT_FUNCTIONS(LIBRARY_FIELD)
} md_functions;

#endif
