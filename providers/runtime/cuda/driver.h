/* The Driver API, as function pointers from the host. cuda.h renames many functions to their
 * current versions, so a field and its symbol always agree with this toolkit's prototype. */
#ifndef PROVIDERS_CUDA_DRIVER_H
#define PROVIDERS_CUDA_DRIVER_H

#include "providers/runtime/common/fail.h"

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

typedef struct cuda_driver {
#define DECLARE_FIELD(function) __typeof__(function) *(function);
    DRIVER_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
} cuda_driver;

cubridge_status cbr_load_driver(cuda_driver *driver, error_sink errors);

cubridge_status cbr_driver_status(error_sink errors, const char *function, CUresult result);

/* Calls a driver function, and reports its failure by name. */
#define CALL_DRIVER(driver, errors, function, ...) \
    cbr_driver_status(errors, #function, (driver)->function(__VA_ARGS__))

/* For an object with `functions`, `errors` and a `status`, which keeps the first error. After that,
 * no call is made. */
#define CALL_CHECKED(self, check, function, ...) \
    ((void)((self)->status == CUBRIDGE_OK &&     \
            ((self)->status =                    \
                 check((self)->errors, #function, (self)->functions.function(__VA_ARGS__)))))
#define DRIVER(self, function, ...) CALL_CHECKED(self, cbr_driver_status, function, __VA_ARGS__)

/* Host and device share one address space, but the Driver API takes addresses as integers. */
static inline CUdeviceptr as_address(const void *pointer)
{
    return (CUdeviceptr)(uintptr_t)pointer;
}

#endif
