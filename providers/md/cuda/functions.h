/* What MD needs of the driver beyond the session's functions, and of cuFFT. */
#ifndef PROVIDERS_MD_CUDA_FUNCTIONS_H
#define PROVIDERS_MD_CUDA_FUNCTIONS_H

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
    MD_DRIVER_FUNCTIONS(DRIVER_FIELD)
    CUFFT_FUNCTIONS(LIBRARY_FIELD)
} md_functions;

#endif
