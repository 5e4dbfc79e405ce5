#include "providers/runtime/cuda/call.h"

#define CALL(...) CALL_IF_OK(self, self->session->driver, cbr_driver_status, __VA_ARGS__)

bool cbr_begin_call(provider_object *self, cubridge_report *report)
{
    self->errors.report = report;
    self->status = cbr_enter(self->session, report);
    return is_ok(self);
}

cubridge_status cbr_end_call(const provider_object *self)
{
    cbr_leave(self->session);
    return self->status;
}

void cbr_end_last_call(provider_object *self, CUmodule own_module)
{
    cbr_release_all(self);
    if (own_module)
        (void)self->session->driver.cuModuleUnload(own_module);
    cbr_leave(self->session);
}

CUmodule cbr_load_kernels(provider_object *self, const void *image, const char *const *names,
                          size_t count, CUfunction *kernels)
{
    CUmodule shared = NULL, own = NULL;
    for (size_t i = 0; i < self->session->image_count; i++)
        if (self->session->images[i] == image)
            shared = self->session->modules[i];
    if (!shared)
        CALL(cuModuleLoadData, &own, image);
    for (size_t i = 0; i < count; i++)
        CALL(cuModuleGetFunction, &kernels[i], shared ? shared : own, names[i]);
    return own;
}

void cbr_transfer(provider_object *self, const void *to, const void *from, size_t bytes,
                  CUstream stream)
{
    if (to && bytes && from)
        CALL(cuMemcpyAsync, as_address(to), as_address(from), bytes, stream);
    else if (to && bytes)
        CALL(cuMemsetD8Async, as_address(to), 0, bytes, stream);
}

void cbr_drain(provider_object *self, CUstream stream)
{
    CUresult waited = self->session->driver.cuStreamSynchronize(stream);
    if (is_ok(self))
        self->status = cbr_driver_status(self->errors, "cuStreamSynchronize", waited);
}
