/* With support/fake_driver.c, a driver on which the real CUDA providers open. It accepts their GPU
 * code only if a driver of its version could load it on its GPU. */
#include "fatbin.h"
#include "tests/support/fake_driver.h"

#include <stddef.h>

enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, OLDEST_BUILT_SM = 50 };

int cuDevicePrimaryCtxRetain(void **context, int device);
int cuDevicePrimaryCtxRelease_v2(int device);
int cuCtxPushCurrent_v2(void *context);
int cuCtxPopCurrent_v2(void **context);
int cuCtxSynchronize(void);
int cuCtxGetCurrent(void **context);
int cuModuleLoadData(void **module, const void *image);
int cuModuleUnload(void *module);

static int current_device;
static _Thread_local int pushed;

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    current_device = device;
    *context = &current_device;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    return device != current_device;
}

int cuCtxPushCurrent_v2(void *context)
{
    pushed++;
    return context != &current_device;
}

int cuCtxPopCurrent_v2(void **context)
{
    pushed--;
    *context = &current_device;
    return 0;
}

int cuCtxGetCurrent(void **context)
{
    *context = pushed ? &current_device : NULL;
    return 0;
}

int cuCtxSynchronize(void)
{
    return !pushed;
}

int cuModuleLoadData(void **module, const void *image)
{
    int version = 0;
    int major = 0;
    int minor = 0;
    cuDriverGetVersion(&version);
    cuDeviceGetAttribute(&major, CAPABILITY_MAJOR, current_device);
    cuDeviceGetAttribute(&minor, CAPABILITY_MINOR, current_device);
    int sm = 10 * major + minor;
    load_result result = load_fatbin(image, version, sm);
#ifdef STAND_IN_SM
    /* This build has code for only some GPUs, and that stands in for what a full build has. */
    if (result != LOADED && sm >= OLDEST_BUILT_SM)
        result = load_fatbin(image, version, STAND_IN_SM);
#endif
    if (result == LOADED)
        *module = &current_device;
    return (int)result;
}

int cuModuleUnload(void *module)
{
    return module != &current_device;
}
