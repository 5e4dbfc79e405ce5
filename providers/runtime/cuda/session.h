/* One GPU, with its primary context and the provider's code loaded. A session does not change
 * after it is opened, so threads share it freely. */
#ifndef PROVIDERS_CUDA_SESSION_H
#define PROVIDERS_CUDA_SESSION_H

#include "providers/runtime/cuda/driver.h"
#include "providers/runtime/cuda/images.h"

#include <sys/types.h>

typedef struct cuda_session {
    const cubridge_host *host;
    cuda_driver driver;
    pid_t process;
    CUdevice device;
    CUcontext context;
    CUmodule modules[IMAGE_COUNT];
    int multiprocessors;
    int launches_cooperatively;
    int reads_pageable_memory;
} cuda_session;

cubridge_status cbr_open_session(const cubridge_host *host, void **opened, cubridge_report *report);
void cbr_close_session(void *opened);

/* Makes the context current until cbr_leave(). Fails in a child of fork(). */
cubridge_status cbr_enter(const cuda_session *session, cubridge_report *report);
void cbr_leave(const cuda_session *session);

/* Device memory, from the application's allocator if there is one. Call these after cbr_enter(). */
cubridge_status cbr_allocate(const cuda_session *session, size_t bytes, void **block,
                             cubridge_report *report);
void cbr_release(const cuda_session *session, void *block);

/* A kernel that met a host pointer would ruin the context for everyone in the process. */
cubridge_status cbr_check_reachable(const cuda_session *session, const char *name,
                                    const void *array, error_sink errors);

/* Parts of a block begin at multiples of this, as blocks do. */
static inline size_t aligned_size(size_t bytes)
{
    return (bytes + 255) & ~(size_t)255;
}

#endif
