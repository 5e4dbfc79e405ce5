/* One GPU, with its primary context and the provider's code loaded. A session does not change
 * after it is opened, so threads share it freely. */
#ifndef PROVIDERS_RUNTIME_CUDA_SESSION_H
#define PROVIDERS_RUNTIME_CUDA_SESSION_H

#include "providers/runtime/cuda/driver.h"

#include <sys/types.h>

typedef struct provider_session {
    const cubridge_host *host;
    cuda_driver driver;
    pid_t process;
    CUdevice device;
    CUcontext context;
    int multiprocessors;
    int launches_cooperatively;
    int reads_pageable_memory;
    const void *const *images;
    size_t image_count;
    CUmodule modules[]; /* one for each image */
} cuda_session;

/* Loads the fat binaries in `images` at once, so that a GPU for which there is no code is known
 * while the host can still choose another provider. */
cubridge_status cbr_open_session(const cubridge_host *host, const void *const *images,
                                 size_t image_count, void **opened, cubridge_report *report);

/* Makes the context current until cbr_leave(). Fails in a child of fork(). */
cubridge_status cbr_enter(const cuda_session *session, cubridge_report *report);
void cbr_leave(const cuda_session *session);

/* A kernel that met a host pointer would ruin the context for everyone in the process. */
cubridge_status cbr_check_reachable(const cuda_session *session, const char *name,
                                    const void *array, error_sink errors);

#endif
