/* What a module's own code uses of the driver, declared here so that it builds without a toolkit.
 * tests/system/matrix compares it with the headers of each toolkit in the build. */
#ifndef LOADER_MODULE_DRIVER_H
#define LOADER_MODULE_DRIVER_H

#include <stddef.h>

#define CBR_MODULE_DRIVER_FUNCTIONS(X)                                         \
    X(cuCtxPopCurrent_v2, (void **context))                                    \
    X(cuCtxPushCurrent_v2, (void *context))                                    \
    X(cuCtxSynchronize, (void))                                                \
    X(cuDeviceGet, (int *device, int ordinal))                                 \
    X(cuDevicePrimaryCtxRelease_v2, (int device))                              \
    X(cuDevicePrimaryCtxRetain, (void **context, int device))                  \
    X(cuMemAlloc_v2, (void *block_address, size_t bytes))                      \
    X(cuMemFree_v2, (void *block))                                             \
    X(cuMemcpyAsync, (void *to, const void *from, size_t bytes, void *stream)) \
    X(cuModuleLoadData, (void **module, const void *image))                    \
    X(cuModuleUnload, (void *module))                                          \
    X(cuStreamSynchronize, (void *stream))

// NOLINTNEXTLINE(bugprone-macro-parentheses): these form a declaration
#define CBR_MODULE_DRIVER_FIELD(name, parameters) int(*name) parameters;
typedef struct module_driver {
    CBR_MODULE_DRIVER_FUNCTIONS(CBR_MODULE_DRIVER_FIELD)
} module_driver;

#endif
