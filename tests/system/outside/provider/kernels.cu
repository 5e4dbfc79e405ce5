/* Launches on the static runtime, with no other library, and the ways in which they go wrong. */
#include "functions.h"

#include <cubridge/module.h>

__device__ double weighted_sum(double a, double b);

namespace
{

__global__ void add_kernel(add_args args)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < args.count) {
        args.sum[i] = weighted_sum(args.a[i], args.b[i]);
        args.a[i] = 0;
    }
}

} // namespace

/* Its stream waits for no other, so the copies before and after it must do the waiting. */
CUBRIDGE_ON_OPEN(call)
{
    cudaStream_t stream;
    CUBRIDGE_CHECK(call, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    call->state = stream;
    return CUBRIDGE_OK;
}

CUBRIDGE_ON_CLOSE(call)
{
    CUBRIDGE_CHECK(call, cudaStreamDestroy(static_cast<cudaStream_t>(call->state)));
    return CUBRIDGE_OK;
}

CUBRIDGE_DEFINE(add, call, args)
{
    args.a = CUBRIDGE_ARRAY(call, args.a, args.count, CUBRIDGE_IN_OUT);
    args.b = CUBRIDGE_ARRAY(call, args.b, args.count, CUBRIDGE_IN);
    args.sum = CUBRIDGE_ARRAY(call, args.sum, args.count, CUBRIDGE_OUT);
    if (args.sum)
        add_kernel<<<(args.count + 255) / 256, 256, 0, static_cast<cudaStream_t>(call->state)>>>(
            args);
    return args.status;
}

CUBRIDGE_DEFINE(misbehave, call, args)
{
    void *block = nullptr;
    if (args.how == RUNTIME_ERROR)
        CUBRIDGE_CHECK(call, cudaMalloc(&block, size_t{1} << 50));
    if (args.how == REFUSED_LAUNCH)
        add_kernel<<<1, 4096>>>(add_args{});
    if (args.how == EXCEPTION)
        throw std::runtime_error("as it was told");
    if (args.how == SET_DEVICE)
        CUBRIDGE_CHECK(call, cudaSetDevice(call->host->info->device));
    if (args.how == WILD_POINTER) {
        double *sum = nullptr;
        sum = CUBRIDGE_ARRAY(call, sum, 1, CUBRIDGE_SCRATCH);
        add_kernel<<<1, 1>>>(add_args{1, nullptr, nullptr, sum});
    }
    return CUBRIDGE_OK;
}
