/* Memory and a stopwatch, wherever the provider runs. On a GPU they come from the driver, through
 * cubridge_load(), so the benchmark builds without a toolkit.
 *
 * The first failure is printed and sets `failed`. After it every call but release does nothing,
 * so callers check once, at the end of a step. */
#ifndef CUMD_COMMON_DEVICE_H
#define CUMD_COMMON_DEVICE_H

#include "tools/cumd/common/provider.h"

typedef struct device {
    cubridge_memory memory;
    bool failed;
    int handle;    /* CUdevice */
    void *context; /* the primary CUcontext, current on this thread */
    void *start_event, *end_event;
    double start_time; /* on the host */
} device;

/* Close it even if this fails. */
bool device_open(const provider *opened, device *self);
void device_close(device *self);

void *device_allocate(device *self, size_t bytes);
void device_release(device *self, void *block);

/* Either side may be host memory. */
void device_copy(device *self, void *to, const void *from, size_t bytes);
void device_fill(device *self, void *block, unsigned char byte, size_t bytes);

/* These time the work between the two calls, in seconds. A GPU must use the default stream. */
void device_start_clock(device *self);
double device_stop_clock(device *self);

#endif
