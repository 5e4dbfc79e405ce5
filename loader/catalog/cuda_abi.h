/* What the loader uses of CUDA's interface, declared here so that it builds without a toolkit.
 * tests/system/matrix compares all of it with the headers of each toolkit in the build. */
#ifndef LOADER_CATALOG_CUDA_ABI_H
#define LOADER_CATALOG_CUDA_ABI_H

#include <stddef.h>

/* Each becomes a type, such as cbr_cuInit. They return a CUresult. */
#define CBR_DRIVER_FUNCTIONS(X)                                      \
    X(cuInit, (unsigned flags))                                      \
    X(cuGetErrorName, (int result, const char **name))               \
    X(cuDeviceGetCount, (int *count))                                \
    X(cuDeviceGet, (int *device, int ordinal))                       \
    X(cuDeviceGetName, (char *name, int length, int device))         \
    X(cuDeviceGetAttribute, (int *value, int attribute, int device)) \
    X(cuDeviceGetUuid, (void *uuid, int device))

/* Drivers older than CUDA 11.4 lack this one, which knows MIG instances. */
#define CBR_OPTIONAL_DRIVER_FUNCTIONS(X) X(cuDeviceGetUuid_v2, (void *uuid, int device))

/* Each becomes a constant, such as CBR_CU_NO_DEVICE. The driver and cudart number their errors
 * alike, so cudart's name stands in where an older cuda.h has none. */
#define CBR_CUDA_CONSTANTS(X)                                               \
    X(OUT_OF_MEMORY, 2, CUDA_ERROR_OUT_OF_MEMORY)                           \
    X(NOT_INITIALIZED, 3, CUDA_ERROR_NOT_INITIALIZED)                       \
    X(STUB_LIBRARY, 34, CUDA_ERROR_STUB_LIBRARY)                            \
    X(INSUFFICIENT_DRIVER, 35, cudaErrorInsufficientDriver)                 \
    X(CALL_NEEDS_NEWER_DRIVER, 36, cudaErrorCallRequiresNewerDriver)        \
    X(DEVICE_UNAVAILABLE, 46, cudaErrorDevicesUnavailable)                  \
    X(NO_DEVICE, 100, CUDA_ERROR_NO_DEVICE)                                 \
    X(INVALID_DEVICE, 101, CUDA_ERROR_INVALID_DEVICE)                       \
    X(NO_BINARY_FOR_GPU, 209, CUDA_ERROR_NO_BINARY_FOR_GPU)                 \
    X(ALREADY_IN_USE, 216, CUDA_ERROR_CONTEXT_ALREADY_IN_USE)               \
    X(NO_JIT_COMPILER, 221, CUDA_ERROR_JIT_COMPILER_NOT_FOUND)              \
    X(PTX_TOO_NEW, 222, CUDA_ERROR_UNSUPPORTED_PTX_VERSION)                 \
    X(OPERATING_SYSTEM, 304, CUDA_ERROR_OPERATING_SYSTEM)                   \
    X(NOT_FOUND, 500, CUDA_ERROR_NOT_FOUND)                                 \
    X(NO_FABRIC_MANAGER, 802, CUDA_ERROR_SYSTEM_NOT_READY)                  \
    X(DRIVER_MISMATCH, 803, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)              \
    X(COMPAT_NOT_SUPPORTED, 804, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE) \
    X(UNKNOWN, 999, CUDA_ERROR_UNKNOWN)                                     \
    X(COMPUTE_MODE, 20, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)                   \
    X(CAPABILITY_MAJOR, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)   \
    X(CAPABILITY_MINOR, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)   \
    X(MAJOR_VERSION, 0, MAJOR_VERSION)                                      \
    X(PATCH_LEVEL, 2, PATCH_LEVEL)                                          \
    X(UUID_BYTES, 16, sizeof(CUuuid))

#define CBR_DECLARE_FUNCTION(name, parameters) typedef int cbr_##name parameters;
CBR_DRIVER_FUNCTIONS(CBR_DECLARE_FUNCTION)
CBR_OPTIONAL_DRIVER_FUNCTIONS(CBR_DECLARE_FUNCTION)

#define CBR_DECLARE_CONSTANT(name, value, in_cuda) CBR_CU_##name = (value),
enum { CBR_CUDA_CONSTANTS(CBR_DECLARE_CONSTANT) };

/* The shapes of the version calls. The catalog says which one each library has. */
typedef int cbr_property_call(int part, int *value);
typedef int cbr_two_parts_call(int *major, int *minor);
typedef void cbr_three_parts_call(int *major, int *minor, int *patch);
typedef int cbr_packed_call(int *version);
typedef struct cbr_status_pair {
    int own, of_driver;
} cbr_status_pair;
typedef cbr_status_pair cbr_pair_call(int *version);
typedef int cbr_int_call(void);
typedef struct cbr_three_parts {
    int part[3];
} cbr_three_parts;
typedef const cbr_three_parts *cbr_parts_call(void);
typedef int cbr_text_call(char *text, unsigned size);
typedef size_t cbr_size_call(void);

#endif
