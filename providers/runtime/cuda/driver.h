/* The Driver API, as function pointers from the host. cuda.h renames many functions to their
 * current versions, so a field and its symbol always agree with this toolkit's prototype. */
#ifndef PROVIDERS_RUNTIME_CUDA_DRIVER_H
#define PROVIDERS_RUNTIME_CUDA_DRIVER_H

#include "providers/runtime/common/session.h"

#include <cuda.h>

/* Every driver from CUDA 11.0 on has all of these. */
#define DRIVER_FUNCTIONS(X)                        \
    X(cuCtxPopCurrent)                             \
    X(cuCtxPushCurrent)                            \
    X(cuDeviceGet)                                 \
    X(cuDeviceGetAttribute)                        \
    X(cuDevicePrimaryCtxRelease)                   \
    X(cuDevicePrimaryCtxRetain)                    \
    X(cuLaunchCooperativeKernel)                   \
    X(cuLaunchKernel)                              \
    X(cuMemAlloc)                                  \
    X(cuMemFree)                                   \
    X(cuMemcpyAsync)                               \
    X(cuMemsetD8Async)                             \
    X(cuModuleGetFunction)                         \
    X(cuModuleLoadData)                            \
    X(cuModuleUnload)                              \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuPointerGetAttribute)                       \
    X(cuStreamSynchronize)

/* A list of functions becomes the fields of a struct, and then the symbols that fill `functions`.
 * A library's list gives each function's parameters, since its header may be absent. */
#define DRIVER_FIELD(function) __typeof__(function) *(function);
#define LIBRARY_FIELD(function, ...) int (*(function))(__VA_ARGS__);
#define SYMBOL_OF(function, ...) {.name = QUOTE(function), .pointer = &functions->function},
#define REQUEST_FOR(name, list)                                                 \
    (cubridge_request)                                                          \
    {                                                                           \
        .size = sizeof(cubridge_request), .library = (name), .symbols = (list), \
        .symbol_count = COUNT_OF(list)                                          \
    }

typedef struct cuda_driver {
    DRIVER_FUNCTIONS(DRIVER_FIELD)
} cuda_driver;

cubridge_status cbr_load_driver(cuda_driver *functions, error_sink errors);

cubridge_status cbr_driver_status(error_sink errors, const char *function, CUresult result);
cubridge_status cbr_library_status(error_sink errors, const char *function, int result,
                                   const char *library, int allocation_failed, const char *fix);

/* Calls a driver function, and reports its failure by name. */
#define CALL_DRIVER(driver, errors, function, ...) \
    cbr_driver_status(errors, #function, (driver)->function(__VA_ARGS__))

/* Host and device share one address space, but the Driver API takes addresses as integers. */
static inline CUdeviceptr as_address(const void *pointer)
{
    return (CUdeviceptr)(uintptr_t)pointer;
}

#endif
