#include "gpu.h"

#include <dlfcn.h>

gpu_driver gpu;

any_function *driver_function(const char *symbol)
{
    void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), symbol);
    any_function *function = NULL;
    memcpy(&function, &address, sizeof function);
    assert_non_null(address);
    return function;
}

void gpu_attach(int device)
{
#define QUOTE(text) #text
#define RESOLVE(function) gpu.function = (__typeof__(gpu.function))driver_function(QUOTE(function));
    GPU_FUNCTIONS(RESOLVE)
    assert_driver(cuDevicePrimaryCtxRetain(&gpu.context, device));
    assert_driver(cuCtxSetCurrent(gpu.context));
    assert_driver(cuStreamCreate(&gpu.stream, CU_STREAM_NON_BLOCKING));
}

char *gpu_allocate(size_t bytes)
{
    CUdeviceptr address = 0;
    char *block = NULL;
    assert_driver(cuMemAlloc(&address, bytes ? bytes : 1));
    memcpy(&block, &address, sizeof block);
    return block;
}

void gpu_free(char *block)
{
    assert_driver(cuMemFree((CUdeviceptr)block));
}

void gpu_copy(void *to, const void *from, size_t bytes)
{
    if (bytes > 0)
        assert_driver(cuMemcpy((CUdeviceptr)to, (CUdeviceptr)from, bytes));
    assert_driver(cuCtxSynchronize());
}

static size_t skew_of(const problem *host, array_name array)
{
    return host->skew * element_bytes(host, array);
}

mirror mirror_make(problem *host)
{
    mirror copy = {.host = host, .args = host->args};
    for (array_name array = NET_DERIV; array < ARRAYS; array++) {
        size_t skew = skew_of(host, array);
        if (host->arrays[array])
            copy.arrays[array] = gpu_allocate(skew + array_bytes(host, array)) + skew;
    }
    use_arrays(&copy.args, copy.arrays);
    copy.args.memory = CUBRIDGE_DEVICE;
    copy.args.stream = gpu.stream;
    mirror_upload(&copy);
    return copy;
}

void mirror_upload(const mirror *copy)
{
    poison_outputs(copy->host);
    for (array_name array = NET_DERIV; array < ARRAYS; array++)
        if (copy->arrays[array])
            gpu_copy(copy->arrays[array], copy->host->arrays[array],
                     array_bytes(copy->host, array));
}

void mirror_download(const mirror *copy)
{
    for (array_name array = FORCE; array < ARRAYS; array++)
        if (copy->arrays[array])
            gpu_copy(copy->host->arrays[array], copy->arrays[array],
                     array_bytes(copy->host, array));
}

void mirror_free(mirror *copy)
{
    for (array_name array = NET_DERIV; array < ARRAYS; array++)
        if (copy->arrays[array])
            gpu_free(copy->arrays[array] - skew_of(copy->host, array));
}
