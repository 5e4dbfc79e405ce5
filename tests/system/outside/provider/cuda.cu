/* A provider as an application would write it: a <<<>>> launch on the static runtime, then a call
 * to cuBLAS, which it does not link. Each toolkit turns this file into its own cubridge-cudaN.so.
 */
#include "distance.h"

#include <cubridge/provider.h>

#include <cuda.h>
#include <cuda_runtime.h>

#include <iterator>
#include <new>

#define TEXT_OF(value) #value
#define PROVIDER_NAME(major) "cuda" TEXT_OF(major)

namespace
{

struct session {
    const cubridge_host *host;
    CUdevice device;
    CUcontext context;

    decltype(&cuDeviceGet) get_device;
    decltype(&cuDevicePrimaryCtxRetain) retain_context;
    decltype(&cuDevicePrimaryCtxRelease) release_context;
    decltype(&cuCtxPushCurrent) push_context;
    decltype(&cuCtxPopCurrent) pop_context;
};

/* The host sets these when the capability is bound. A process has only one cuBLAS of a major, so
 * every session gets the same values. */
struct {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*norm)(void *handle, int count, const double *vector, int stride, double *result);
} cublas;

const cubridge_symbol cublas_symbols[] = {
    {"cublasCreate_v2", &cublas.create},
    {"cublasDestroy_v2", &cublas.destroy},
    {"cublasDnrm2_v2", &cublas.norm},
};

__global__ void subtract(double *a, const double *b, size_t count)
{
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count)
        a[i] -= b[i];
}

cubridge_status fail(const session *self, cubridge_status code, const char *message,
                     const char *fix, cubridge_report *report)
{
    return self->host->diagnose(report, CUBRIDGE_ERROR, code, message, fix);
}

double *allocate(const session *self, size_t bytes)
{
    void *block = nullptr;
    if (const cubridge_allocator *allocator = self->host->allocator)
        block = allocator->allocate(allocator->user, bytes, CUBRIDGE_DEVICE);
    else if (cudaMalloc(&block, bytes) != cudaSuccess)
        block = nullptr;
    return static_cast<double *>(block);
}

void release(const session *self, void *block)
{
    if (const cubridge_allocator *allocator = self->host->allocator)
        allocator->release(allocator->user, block, CUBRIDGE_DEVICE);
    else
        cudaFree(block);
}

cudaError_t upload_difference(double *scratch, const double *a, const double *b, size_t count)
{
    constexpr unsigned threads = 256;
    cudaMemcpy(scratch, a, count * sizeof *a, cudaMemcpyHostToDevice);
    cudaMemcpy(scratch + count, b, count * sizeof *b, cudaMemcpyHostToDevice);
    subtract<<<(count + threads - 1) / threads, threads>>>(scratch, scratch + count, count);
    return cudaGetLastError();
}

bool take_norm(const double *vector, int count, double *norm)
{
    void *handle = nullptr;
    if (cublas.create(&handle) != 0)
        return false;
    bool done = cublas.norm(handle, count, vector, 1, norm) == 0;
    cublas.destroy(handle);
    return done;
}

cubridge_status compute(const session *self, const double *a, const double *b, int count,
                        double *distance, cubridge_report *report)
{
    double *scratch = allocate(self, 2 * sizeof(double) * count);
    if (!scratch)
        return fail(self, CUBRIDGE_OUT_OF_MEMORY, "the vectors do not fit on the GPU",
                    "free some of its memory", report);
    cubridge_status status = CUBRIDGE_OK;
    if (cudaError_t error = upload_difference(scratch, a, b, count))
        status = fail(self, CUBRIDGE_CUDA_ERROR, cudaGetErrorString(error),
                      "build the provider for this GPU", report);
    else if (!take_norm(scratch, count, distance))
        status = fail(self, CUBRIDGE_CUDA_ERROR, "cuBLAS could not take the norm",
                      "set CUBLAS_LOGINFO_DBG=1 and CUBLAS_LOGDEST_DBG=stderr to see why", report);
    release(self, scratch);
    return status;
}

/* The runtime works in whichever context is current. cudaSetDevice() would replace the caller's
 * for good, so ours is pushed and popped. */
cubridge_status between(void *opaque, const double *a, const double *b, int count, double *distance,
                        cubridge_report *report)
{
    const session *self = static_cast<session *>(opaque);
    if (count < 1)
        return fail(self, CUBRIDGE_INVALID_ARGUMENT, "the vectors are empty",
                    "pass a count of 1 or more", report);
    if (CUresult result = self->push_context(self->context))
        return self->host->driver_failed(self->host, "cuCtxPushCurrent", result, report);
    cubridge_status status = compute(self, a, b, count, distance, report);
    CUcontext popped;
    self->pop_context(&popped);
    return status;
}

cubridge_status attach(session *self, cubridge_report *report)
{
    const cubridge_host *host = self->host;
    const cubridge_symbol symbols[] = {
        {"cuDeviceGet", &self->get_device},
        {"cuDevicePrimaryCtxRetain", &self->retain_context},
        {"cuDevicePrimaryCtxRelease_v2", &self->release_context},
        {"cuCtxPushCurrent_v2", &self->push_context},
        {"cuCtxPopCurrent_v2", &self->pop_context},
    };
    cubridge_request driver = {sizeof driver, "cuda",  nullptr,
                               nullptr,       symbols, std::size(symbols)};
    if (cubridge_status status = host->load(host, &driver, 1, report))
        return status;
    if (CUresult result = self->get_device(&self->device, host->info->device))
        return host->driver_failed(host, "cuDeviceGet", result, report);
    if (CUresult result = self->retain_context(&self->context, self->device))
        return host->driver_failed(host, "cuDevicePrimaryCtxRetain", result, report);
    return CUBRIDGE_OK;
}

cubridge_status open_session(const cubridge_host *host, void **opened, cubridge_report *report)
{
    session *self = new (std::nothrow) session{host};
    if (!self)
        return host->diagnose(report, CUBRIDGE_ERROR, CUBRIDGE_OUT_OF_MEMORY, "out of memory",
                              "free some");
    cubridge_status status = attach(self, report);
    if (status == CUBRIDGE_OK)
        *opened = self;
    else
        delete self;
    return status;
}

void close_session(void *opaque)
{
    session *self = static_cast<session *>(opaque);
    self->release_context(self->device);
    delete self;
}

const distance_table table = {sizeof table, between};
const cubridge_request needs_cublas = {
    sizeof needs_cublas, "cublas", nullptr, nullptr, cublas_symbols, std::size(cublas_symbols),
};
const cubridge_capability capability = {
    sizeof capability, EXAMPLE_DISTANCE, EXAMPLE_DISTANCE_VERSION, &table, &needs_cublas, 1,
};
const cubridge_capability *const capabilities[] = {&capability};

const cubridge_provider provider = {
    sizeof provider,
    CUBRIDGE_PROVIDER_ABI,
    PROVIDER_NAME(__CUDACC_VER_MAJOR__),
    __CUDACC_VER_MAJOR__,
    /* min_driver_version */ 0,
    capabilities,
    std::size(capabilities),
    open_session,
    close_session,
};

} // namespace

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    return oldest_abi <= provider.abi && provider.abi <= newest_abi ? &provider : nullptr;
}
