#include "providers/runtime/cuda/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

cubridge_status cbr_enter(const cuda_session *session, cubridge_report *report)
{
    error_sink errors = {session->host, report};
    if (getpid() != session->process)
        return cbr_raise(errors, CUBRIDGE_FORKED,
                         "fork before opening a CUDA provider, or start the child with exec",
                         "CUDA was started in process %d, and cannot be used after fork()",
                         (int)session->process);
    return CALL_DRIVER(&session->driver, errors, cuCtxPushCurrent, session->context);
}

void cbr_leave(const cuda_session *session)
{
    CUcontext left = NULL;
    (void)session->driver.cuCtxPopCurrent(&left);
}

const cubridge_host *cbr_session_host(const provider_session *session)
{
    return session->host;
}

cubridge_status cbr_session_allocate(const provider_session *session, size_t bytes, void **block,
                                     error_sink errors)
{
    const cubridge_allocator *allocator = session->host->allocator;
    if (allocator) {
        *block = allocator->allocate(allocator->user, bytes, CUBRIDGE_DEVICE);
        return *block ? CUBRIDGE_OK : cbr_fail_to_allocate(errors, bytes, CUBRIDGE_DEVICE);
    }

    CUdeviceptr address = 0;
    CUresult result = session->driver.cuMemAlloc(&address, bytes);
    memcpy(block, &address, sizeof *block);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_DEVICE);
    return cbr_driver_status(errors, "cuMemAlloc", result);
}

void cbr_session_release(const provider_session *session, void *block)
{
    const cubridge_allocator *allocator = session->host->allocator;
    if (allocator)
        allocator->release(allocator->user, block, CUBRIDGE_DEVICE);
    else
        (void)session->driver.cuMemFree(as_address(block));
}

cubridge_status cbr_check_reachable(const cuda_session *session, const char *name,
                                    const void *array, error_sink errors)
{
    if (session->reads_pageable_memory)
        return CUBRIDGE_OK;
    CUdeviceptr mapped = 0;
    CUresult result = session->driver.cuPointerGetAttribute(
        &mapped, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, as_address(array));
    if (result == CUDA_ERROR_INVALID_VALUE)
        return REFUSE(errors, "allocate it on that GPU, or pass host arrays with CUBRIDGE_HOST",
                      "%s is not memory that GPU %d can reach", name, session->host->info->device);
    return cbr_driver_status(errors, "cuPointerGetAttribute", result);
}

static cubridge_status open_device(cuda_session *session, error_sink errors)
{
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } facts[] = {
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &session->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, &session->launches_cooperatively},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &session->reads_pageable_memory},
    };
    const cuda_driver *driver = &session->driver;
    cubridge_status status =
        CALL_DRIVER(driver, errors, cuDeviceGet, &session->device, session->host->info->device);
    for (size_t i = 0; status == CUBRIDGE_OK && i < COUNT_OF(facts); i++)
        status = CALL_DRIVER(driver, errors, cuDeviceGetAttribute, facts[i].value,
                             facts[i].attribute, session->device);
    if (status != CUBRIDGE_OK)
        return status;
    return CALL_DRIVER(driver, errors, cuDevicePrimaryCtxRetain, &session->context,
                       session->device);
}

static cubridge_status load_modules(cuda_session *session, error_sink errors)
{
    cubridge_status status = cbr_enter(session, errors.report);
    if (status != CUBRIDGE_OK)
        return status;
    for (size_t image = 0; status == CUBRIDGE_OK && image < session->image_count; image++)
        status = CALL_DRIVER(&session->driver, errors, cuModuleLoadData, &session->modules[image],
                             session->images[image]);
    cbr_leave(session);
    return status;
}

cubridge_status cbr_open_session(const cubridge_host *host, const void *const *images,
                                 size_t image_count, void **opened, cubridge_report *report)
{
    error_sink errors = {host, report};
    cuda_session *session = calloc(1, sizeof *session + image_count * sizeof(CUmodule));
    if (!session)
        return cbr_fail_to_allocate(errors, sizeof *session, CUBRIDGE_HOST);
    *session = (cuda_session){
        .host = host, .process = getpid(), .images = images, .image_count = image_count};

    cubridge_status status = cbr_load_driver(&session->driver, errors);
    if (status == CUBRIDGE_OK)
        status = open_device(session, errors);
    if (status == CUBRIDGE_OK)
        status = load_modules(session, errors);
    if (status == CUBRIDGE_OK)
        *opened = session;
    else
        cbr_close_session(session);
    return status;
}

void cbr_close_session(void *opened)
{
    cuda_session *session = opened;
    if (session->context && session->process == getpid()) {
        if (cbr_enter(session, NULL) == CUBRIDGE_OK) {
            for (size_t image = 0; image < session->image_count; image++)
                if (session->modules[image])
                    (void)session->driver.cuModuleUnload(session->modules[image]);
            cbr_leave(session);
        }
        (void)session->driver.cuDevicePrimaryCtxRelease(session->device);
    }
    free(session);
}
