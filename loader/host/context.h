/* An open provider, and the host that it calls back. */
#ifndef LOADER_HOST_CONTEXT_H
#define LOADER_HOST_CONTEXT_H

#include "loader/host/modules.h"
#include "loader/load/devices.h"
#include "loader/lookup.h"

struct cubridge_context {
    cubridge_host host; /* first, so that the host's functions can find the rest */
    cbr_arena arena;
    cbr_machine machine;
    cbr_settings settings; /* as read at opening, narrowed to the provider's major and device */
    cubridge_info info;
    void *driver;
    const cubridge_provider *provider;
    void *session;
};

/* Starts a session of `provider`. `device` is NULL unless it is a CUDA provider. */
cubridge_status cbr_context_start(cubridge_context *context, const cbr_lookup *lookup,
                                  const cbr_module *module, const cubridge_provider *provider,
                                  const cbr_device *device);

#endif
