/* One call of a capability on a GPU. All but cbr_begin_call() need the context that it enters. */
#ifndef PROVIDERS_RUNTIME_CUDA_CALL_H
#define PROVIDERS_RUNTIME_CUDA_CALL_H

#include "providers/runtime/common/object.h"
#include "providers/runtime/cuda/session.h"

/* Returns false, with the cause in the status, if the context cannot be entered. */
bool cbr_begin_call(provider_object *self, cubridge_report *report);
cubridge_status cbr_end_call(const provider_object *self);

/* Ends the call that tears an object down, after releasing its blocks and any module of its own. */
void cbr_end_last_call(provider_object *self, CUmodule own_module);

/* These call a function unless there has been an error. `self` has its provider_object as `base`.
 * The function is the session's, or one that `self` has loaded into its own `functions`. */
#define CALL_IF_OK(object, table, check, function, ...)                             \
    ((void)(is_ok(object) && ((object)->status = check((object)->errors, #function, \
                                                       (table).function(__VA_ARGS__)))))
#define DRIVER(self, ...) \
    CALL_IF_OK(&(self)->base, (self)->base.session->driver, cbr_driver_status, __VA_ARGS__)
#define CALL_LOADED(self, ...) CALL_IF_OK(&(self)->base, (self)->functions, __VA_ARGS__)

/* Finds kernels in a fat binary. Returns the module, unless the session had it loaded already. */
CUmodule cbr_load_kernels(provider_object *self, const void *image, const char *const *names,
                          size_t count, CUfunction *kernels);

/* Copies nothing to NULL, and zeros from it. Host memory may be reused after a copy from it. */
void cbr_transfer(provider_object *self, const void *to, const void *from, size_t bytes,
                  CUstream stream);

/* Waits even after an error, since the caller will go on to free what the stream is using. */
void cbr_drain(provider_object *self, CUstream stream);

#endif
