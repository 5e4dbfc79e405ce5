#include "saxpy.h"

#include <cubridge/module.h>

__global__ void kernel(int count, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] += a * x[i];
}

CUBRIDGE_DEFINE(saxpy, call, args)
{
    const float *x = CUBRIDGE_ARRAY(call, args.x, args.count, CUBRIDGE_IN);
    float *y = CUBRIDGE_ARRAY(call, args.y, args.count, CUBRIDGE_IN_OUT);
    if (x && y)
        kernel<<<(args.count + 255) / 256, 256>>>(args.count, args.a, x, y);
    return call->status;
}
