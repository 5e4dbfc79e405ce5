/* The calls to cuBLAS are plain ones. They reach the copy that the host chose for this major. */
#include "layer.h"

#include <cubridge/module.h>

#include <cublas_v2.h>

#include <cstdio>
#include <memory>

__global__ void rectify(size_t count, float *y)
{
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = fmaxf(0, y[i]);
}

CUBRIDGE_DEFINE(layer, call, args)
{
    const size_t inputs = args.inputs, outputs = args.outputs, count = outputs * args.batch;
    const float *weights = CUBRIDGE_ARRAY(call, args.weights, outputs * inputs, CUBRIDGE_IN);
    const float *x = CUBRIDGE_ARRAY(call, args.x, inputs * args.batch, CUBRIDGE_IN);
    float *y = CUBRIDGE_ARRAY(call, args.y, count, CUBRIDGE_OUT);
    if (!y)
        return call->status;

    /* A function that is called often would keep its handle: see CUBRIDGE_ON_OPEN. */
    cublasHandle_t handle;
    CUBRIDGE_CHECK(call, cublasCreate(&handle));
    std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(handle, cublasDestroy);
    const float one = 1, zero = 0;
    CUBRIDGE_CHECK(call, cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, args.outputs, args.batch,
                                     args.inputs, &one, weights, args.outputs, x, args.inputs,
                                     &zero, y, args.outputs));
    rectify<<<(count + 255) / 256, 256>>>(count, y);
    return CUBRIDGE_OK;
}

CUBRIDGE_DEFINE(layer_blas, call, args)
{
    int major, minor, patch;
    CUBRIDGE_CHECK(call, cublasGetProperty(MAJOR_VERSION, &major));
    CUBRIDGE_CHECK(call, cublasGetProperty(MINOR_VERSION, &minor));
    CUBRIDGE_CHECK(call, cublasGetProperty(PATCH_LEVEL, &patch));
    std::snprintf(args.name, args.size, "cuBLAS %d.%d.%d", major, minor, patch);
    return CUBRIDGE_OK;
}
