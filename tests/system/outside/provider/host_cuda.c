/* Plain calls to the driver and to cuBLAS, whose header the toolkit need not have. */
#include "functions.h"

#include <cubridge/module.h>

#include <cuda.h>
#include <pthread.h>

int cublasGetProperty(int part, int *value);
int cublasSetMathMode(void *handle, int mode);

static void *ask_cublas(void *major)
{
    cublasGetProperty(0, major);
    return NULL;
}

CUBRIDGE_DEFINE(look_around, call, args)
{
    pthread_t thread;
    CUBRIDGE_CHECK(call, cuCtxGetCurrent((CUcontext *)args.context));
    CUBRIDGE_CHECK(call, pthread_create(&thread, NULL, ask_cublas, args.cublas_major));
    CUBRIDGE_CHECK(call, pthread_join(thread, NULL));
    return CUBRIDGE_OK;
}

CUBRIDGE_DEFINE(misbehave, call, args)
{
    CUdevice device;
    if (args.how == DRIVER_ERROR)
        CUBRIDGE_CHECK(call, cuDeviceGet(&device, 99));
    if (args.how == ABSENT_FUNCTION)
        CUBRIDGE_CHECK(call, cublasSetMathMode(NULL, 0));
    CUBRIDGE_CHECK(call, args.how);
    return CUBRIDGE_OK;
}
