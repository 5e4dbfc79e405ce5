#include "mock_gpu.h"

#include <cuda.h>
#include <stdlib.h>

mock_gpu mock;

enum { MAX_BLOCKS = 16, MULTIPROCESSORS = 4 };

static struct device_block {
    char *begin;
    size_t bytes;
} blocks[MAX_BLOCKS];

static struct device_block *block_holding(CUdeviceptr address)
{
    for (struct device_block *block = blocks; block < blocks + MAX_BLOCKS; block++)
        if (address - (CUdeviceptr)block->begin < block->bytes)
            return block;
    return NULL;
}

char *mock_allocate(size_t bytes)
{
    struct device_block *unused = blocks;
    while (unused->begin)
        unused++;
    assert_true(bytes > 0 && unused < blocks + MAX_BLOCKS - 1);
    *unused = (struct device_block){calloc(1, bytes), bytes};
    mock.blocks++;
    return unused->begin;
}

void mock_free(void *block)
{
    assert_false(mock.work_in_flight);
    *block_holding((CUdeviceptr)block) = (struct device_block){NULL, 0};
    free(block);
    mock.blocks--;
}

static void *as_pointer(CUdeviceptr address)
{
    void *pointer = NULL;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

static bool fails(const char *function)
{
    if (++mock.calls != mock.failing_call)
        return false;
    mock.failed_function = function;
    return true;
}

static bool fails_in_context(const char *function)
{
    assert_int_equal(mock.pushed_contexts, 1);
    return fails(function);
}

/* What a driver leaves in the outputs of a failed call is not defined, so these leave them alone.
 */
static CUresult get_device(CUdevice *device, int ordinal)
{
    if (fails("cuDeviceGet"))
        return CUDA_ERROR_UNKNOWN;
    *device = ordinal;
    return CUDA_SUCCESS;
}

static CUresult get_attribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    (void)device;
    if (fails("cuDeviceGetAttribute"))
        return CUDA_ERROR_UNKNOWN;
    *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? MULTIPROCESSORS : 0;
    if (attribute == CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)
        *value = mock.cooperative;
    return CUDA_SUCCESS;
}

static CUresult retain_context(CUcontext *context, CUdevice device)
{
    (void)device;
    if (fails("cuDevicePrimaryCtxRetain"))
        return CUDA_ERROR_UNKNOWN;
    *context = (CUcontext)&mock;
    mock.retained_contexts++;
    return CUDA_SUCCESS;
}

static CUresult release_context(CUdevice device)
{
    (void)device;
    mock.retained_contexts--;
    return CUDA_SUCCESS;
}

static CUresult push_context(CUcontext context)
{
    assert_ptr_equal(context, &mock);
    if (fails("cuCtxPushCurrent"))
        return CUDA_ERROR_UNKNOWN;
    mock.pushed_contexts++;
    return CUDA_SUCCESS;
}

static CUresult pop_context(CUcontext *context)
{
    *context = (CUcontext)&mock;
    assert_int_equal(mock.pushed_contexts--, 1);
    return CUDA_SUCCESS;
}

static CUresult load_module(CUmodule *module, const void *image)
{
    assert_memory_equal(image, "\x50\xED\x55\xBA", 4); /* a fat binary */
    if (fails_in_context("cuModuleLoadData"))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    *module = (CUmodule)&mock;
    mock.modules++;
    return CUDA_SUCCESS;
}

static CUresult unload_module(CUmodule module)
{
    assert_ptr_equal(module, &mock);
    mock.modules--;
    return CUDA_SUCCESS;
}

static CUresult get_function(CUfunction *function, CUmodule module, const char *name)
{
    assert_non_null(name);
    if (fails_in_context("cuModuleGetFunction"))
        return CUDA_ERROR_NOT_FOUND;
    *function = (CUfunction)module;
    return CUDA_SUCCESS;
}

static CUresult get_occupancy(int *resident, CUfunction function, int threads, size_t shared)
{
    assert_true(function && threads > 0 && shared == 0);
    if (fails_in_context("cuOccupancyMaxActiveBlocksPerMultiprocessor"))
        return CUDA_ERROR_UNKNOWN;
    *resident = MOCK_RESIDENT_BLOCKS / MULTIPROCESSORS;
    return CUDA_SUCCESS;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes)
{
    if (fails_in_context("device memory"))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *address = (CUdeviceptr)mock_allocate(bytes);
    mock.allocations++;
    return CUDA_SUCCESS;
}

static CUresult release(CUdeviceptr address)
{
    assert_int_equal(mock.pushed_contexts, 1);
    mock_free(as_pointer(address));
    return CUDA_SUCCESS;
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    assert_true(!block_holding(to) != !block_holding(from));
    if (fails_in_context("cuMemcpyAsync"))
        return CUDA_ERROR_UNKNOWN;
    memcpy(as_pointer(to), as_pointer(from), bytes);
    mock.last_stream = stream;
    return CUDA_SUCCESS;
}

static CUresult fill(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream)
{
    assert_non_null(block_holding(to));
    if (fails_in_context("cuMemsetD8Async"))
        return CUDA_ERROR_UNKNOWN;
    memset(as_pointer(to), value, bytes);
    mock.last_stream = stream;
    return CUDA_SUCCESS;
}

static CUresult get_pointer_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr at)
{
    assert_int_equal(attribute, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
    if (fails_in_context("cuPointerGetAttribute"))
        return CUDA_ERROR_UNKNOWN;
    *(CUdeviceptr *)value = at;
    return block_holding(at) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult synchronize(CUstream stream)
{
    mock.waits++;
    mock.work_in_flight = false;
    mock.last_stream = stream;
    return fails_in_context("cuStreamSynchronize") ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

static CUresult launch(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads_x,
                       unsigned threads_y, unsigned threads_z, unsigned shared, CUstream stream,
                       void **parameters, void **extra)
{
    assert_true(function && parameters && !extra && shared == 0);
    assert_true(x * y * z > 0 && threads_x * threads_y * threads_z > 0);
    if (fails_in_context("Launch"))
        return CUDA_ERROR_LAUNCH_FAILED;
    mock.launches++;
    mock.frames_launched += y;
    mock.work_in_flight = true;
    mock.last_stream = stream;
    return CUDA_SUCCESS;
}

static CUresult launch_cooperatively(CUfunction function, unsigned x, unsigned y, unsigned z,
                                     unsigned threads_x, unsigned threads_y, unsigned threads_z,
                                     unsigned shared, CUstream stream, void **parameters)
{
    assert_true(mock.cooperative && x * y * z <= MOCK_RESIDENT_BLOCKS);
    if (mock.only_part_is_available) {
        mock.refused_launches++;
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    }
    mock.cooperative_launches++;
    return launch(function, x, y, z, threads_x, threads_y, threads_z, shared, stream, parameters,
                  NULL);
}

/* The names are spelled out: these versions are in every driver since CUDA 11.0. */
any_function *mock_function(const char *symbol)
{
#define EXPORT(name, function)                      \
    {                                               \
#name, (any_function *)(__typeof__(name) *) \
        {                                           \
            function                                \
        }                                           \
    }
    const struct {
        const char *name;
        any_function *function;
    } exports[] = {
        EXPORT(cuCtxPopCurrent_v2, pop_context),
        EXPORT(cuCtxPushCurrent_v2, push_context),
        EXPORT(cuDeviceGet, get_device),
        EXPORT(cuDeviceGetAttribute, get_attribute),
        EXPORT(cuDevicePrimaryCtxRelease_v2, release_context),
        EXPORT(cuDevicePrimaryCtxRetain, retain_context),
        EXPORT(cuLaunchCooperativeKernel, launch_cooperatively),
        EXPORT(cuLaunchKernel, launch),
        EXPORT(cuMemAlloc_v2, allocate),
        EXPORT(cuMemFree_v2, release),
        EXPORT(cuMemcpyAsync, copy),
        EXPORT(cuMemsetD8Async, fill),
        EXPORT(cuModuleGetFunction, get_function),
        EXPORT(cuModuleLoadData, load_module),
        EXPORT(cuModuleUnload, unload_module),
        EXPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor, get_occupancy),
        EXPORT(cuPointerGetAttribute, get_pointer_attribute),
        EXPORT(cuStreamSynchronize, synchronize),
    };
    for (size_t i = 0; i < sizeof exports / sizeof exports[0]; i++)
        if (strcmp(exports[i].name, symbol) == 0)
            return exports[i].function;
    return NULL;
}
