/* The real driver, used as an application that has CUDA work of its own would use it. */
#ifndef TESTS_GPU_H
#define TESTS_GPU_H

#include "bare_host.h"

#include <cuda.h>

#define GPU_FUNCTIONS(X)           \
    X(cuCtxGetCurrent)             \
    X(cuCtxSetCurrent)             \
    X(cuCtxSynchronize)            \
    X(cuDeviceGetAttribute)        \
    X(cuDevicePrimaryCtxRetain)    \
    X(cuGraphDestroy)              \
    X(cuGraphExecDestroy)          \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphLaunch)               \
    X(cuMemAlloc)                  \
    X(cuMemFree)                   \
    X(cuMemGetInfo)                \
    X(cuMemcpy)                    \
    X(cuMemsetD8)                  \
    X(cuStreamBeginCapture)        \
    X(cuStreamCreate)              \
    X(cuStreamEndCapture)

typedef struct gpu_driver {
#define DECLARE_FIELD(function) __typeof__(function) *(function);
    GPU_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
    CUcontext context;
    CUstream stream;
} gpu_driver;

extern gpu_driver gpu;

#define assert_driver(call) assert_int_equal(gpu.call, CUDA_SUCCESS)

/* Makes the device's primary context current, and a stream in it. */
void gpu_attach(int device);

any_function *driver_function(const char *symbol);

char *gpu_allocate(size_t bytes);
void gpu_free(char *block);
void gpu_copy(void *to, const void *from, size_t bytes);

/* A problem's arrays on the device. */
typedef struct mirror {
    problem *host;
    char *arrays[ARRAYS];
    cubridge_assemble_args args;
} mirror;

mirror mirror_make(problem *host);
void mirror_upload(const mirror *copy);
void mirror_download(const mirror *copy);
void mirror_free(mirror *copy);

#endif
