#include "tools/cumd/common/device.h"

#include "tools/cli/timing.h"

#include <stdlib.h>
#include <string.h>

/* CUresult and CUdevice are int. Handles are pointers, and so is CUdeviceptr in all but name. */
static struct {
    int (*cuGetErrorString)(int result, const char **text);
    int (*cuDeviceGet)(int *device, int ordinal);
    int (*cuDevicePrimaryCtxRetain)(void **context, int device);
    int (*cuDevicePrimaryCtxRelease_v2)(int device);
    int (*cuCtxSetCurrent)(void *context);
    int (*cuMemAlloc_v2)(void **block, size_t bytes);
    int (*cuMemFree_v2)(void *block);
    int (*cuMemcpy)(void *to, const void *from, size_t bytes);
    int (*cuMemsetD8_v2)(void *block, unsigned char byte, size_t bytes);
    int (*cuEventCreate)(void **event, unsigned flags);
    int (*cuEventDestroy_v2)(void *event);
    int (*cuEventRecord)(void *event, void *stream);
    int (*cuEventSynchronize)(void *event);
    int (*cuEventElapsedTime)(float *milliseconds, void *start, void *end);
} driver;

// clang-format off
#define SYMBOL(name) {#name, &driver.name}
// clang-format on

static const cubridge_symbol symbols[] = {
    SYMBOL(cuGetErrorString),
    SYMBOL(cuDeviceGet),
    SYMBOL(cuDevicePrimaryCtxRetain),
    SYMBOL(cuDevicePrimaryCtxRelease_v2),
    SYMBOL(cuCtxSetCurrent),
    SYMBOL(cuMemAlloc_v2),
    SYMBOL(cuMemFree_v2),
    SYMBOL(cuMemcpy),
    SYMBOL(cuMemsetD8_v2),
    SYMBOL(cuEventCreate),
    SYMBOL(cuEventDestroy_v2),
    SYMBOL(cuEventRecord),
    SYMBOL(cuEventSynchronize),
    SYMBOL(cuEventElapsedTime),
};

static void check(device *self, const char *call, int result)
{
    if (result == 0)
        return;
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    cli_error("%s failed: %s (%d)", call, text ? text : "unknown error", result);
    self->failed = true;
}

#define CALL(self, name, ...) \
    ((self)->failed ? (void)0 : check((self), #name, driver.name(__VA_ARGS__)))

bool device_open(const provider *opened, device *self)
{
    *self = (device){.memory = opened->info->cuda_major ? CUBRIDGE_DEVICE : CUBRIDGE_HOST};
    if (self->memory == CUBRIDGE_HOST)
        return true;
    cubridge_request request = {.size = sizeof request,
                                .library = "cuda",
                                .symbols = symbols,
                                .symbol_count = CBR_COUNT(symbols)};
    self->failed = !provider_succeeded(opened, cubridge_load(NULL, &request, 1, opened->report));
    CALL(self, cuDeviceGet, &self->handle, opened->info->device);
    CALL(self, cuDevicePrimaryCtxRetain, &self->context, self->handle);
    CALL(self, cuCtxSetCurrent, self->context);
    CALL(self, cuEventCreate, &self->start_event, 0);
    CALL(self, cuEventCreate, &self->end_event, 0);
    return !self->failed;
}

void device_close(device *self)
{
    if (self->start_event)
        driver.cuEventDestroy_v2(self->start_event);
    if (self->end_event)
        driver.cuEventDestroy_v2(self->end_event);
    if (self->context)
        driver.cuDevicePrimaryCtxRelease_v2(self->handle);
    *self = (device){0};
}

void *device_allocate(device *self, size_t bytes)
{
    enum { CACHE_LINE = 64 };
    void *block = NULL;
    if (self->memory == CUBRIDGE_DEVICE) {
        CALL(self, cuMemAlloc_v2, &block, bytes);
    } else if (!self->failed && posix_memalign(&block, CACHE_LINE, bytes) != 0) {
        cli_error("cannot allocate %zu bytes", bytes);
        self->failed = true;
    }
    return block;
}

void device_release(device *self, void *block)
{
    if (self->memory == CUBRIDGE_HOST)
        free(block);
    else if (block)
        driver.cuMemFree_v2(block);
}

void device_copy(device *self, void *to, const void *from, size_t bytes)
{
    if (self->memory == CUBRIDGE_DEVICE)
        CALL(self, cuMemcpy, to, from, bytes);
    else if (!self->failed)
        memcpy(to, from, bytes);
}

void device_fill(device *self, void *block, unsigned char byte, size_t bytes)
{
    if (self->memory == CUBRIDGE_DEVICE)
        CALL(self, cuMemsetD8_v2, block, byte, bytes);
    else if (!self->failed)
        memset(block, byte, bytes);
}

void device_start_clock(device *self)
{
    if (self->memory == CUBRIDGE_DEVICE)
        CALL(self, cuEventRecord, self->start_event, NULL);
    else
        self->start_time = seconds_now();
}

double device_stop_clock(device *self)
{
    if (self->memory == CUBRIDGE_HOST)
        return seconds_now() - self->start_time;
    float milliseconds = 0;
    CALL(self, cuEventRecord, self->end_event, NULL);
    CALL(self, cuEventSynchronize, self->end_event);
    CALL(self, cuEventElapsedTime, &milliseconds, self->start_event, self->end_event);
    return 1e-3 * milliseconds;
}
