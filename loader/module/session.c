/* Opening and closing a module. */
#include "loader/module/module.h"

#include <stdlib.h>
#include <unistd.h>

/* They are not const, or the compiler might take these values for the last word. */
CBR_DEFAULT cubridge_definition cubridge_on_open, cubridge_on_close;

const void *cbr_module_gpu_code;

/* The runtime would find out only at the first launch that the GPU has no code here, when it is too
 * late for the host to take another module. All of a module's files have the same architectures. */
static cubridge_status try_gpu_code(module_call *call)
{
    void *loaded = NULL;
    if (cbr_module_enter(call) != CUBRIDGE_OK)
        return call->shown.status;
    if (CBR_CALL_DRIVER(call, cuModuleLoadData, &loaded, cbr_module_gpu_code) == CUBRIDGE_OK)
        CBR_CALL_DRIVER(call, cuModuleUnload, loaded);
    cbr_module_leave(call);
    return call->shown.status;
}

static cubridge_status open_device(module_session *session, cubridge_report *report)
{
    const cubridge_host *host = session->host;
#define SYMBOL_OF(name, parameters) {#name, (void *)&session->driver.name},
    const cubridge_symbol symbols[] = {CBR_MODULE_DRIVER_FUNCTIONS(SYMBOL_OF)};
    const cubridge_request driver = {sizeof driver, "cuda", .symbols = symbols,
                                     .symbol_count = CBR_COUNT(symbols)};
    module_call call = {.shown = {host, report}, .session = session};
    cubridge_status status = host->load(host, &driver, 1, report);
    if (status == CUBRIDGE_OK)
        status = CBR_CALL_DRIVER(&call, cuDeviceGet, &session->device, host->info->device);
    if (status == CUBRIDGE_OK)
        status =
            CBR_CALL_DRIVER(&call, cuDevicePrimaryCtxRetain, &session->context, session->device);
    if (status == CUBRIDGE_OK && cbr_module_gpu_code)
        status = try_gpu_code(&call);
    cbr_arena_free(&call.arena);
    return status;
}

static void free_session(module_session *session)
{
    if (session->context && session->process == getpid())
        (void)session->driver.cuDevicePrimaryCtxRelease_v2(session->device);
    free(session);
}

cubridge_status cbr_module_open(const cubridge_host *host, void **opened, cubridge_report *report)
{
    module_session *session = calloc(1, sizeof *session);
    if (!session)
        return host->diagnose(report, CUBRIDGE_ERROR, CUBRIDGE_OUT_OF_MEMORY, "out of memory",
                              CBR_FIX_HOST_MEMORY);
    *session = (module_session){.host = host, .process = getpid()};
    cubridge_status status = cbr_module_attach(host, report);
    if (status == CUBRIDGE_OK && cbr_module_major)
        status = open_device(session, report);
    if (status == CUBRIDGE_OK && cubridge_on_open.run)
        status = cbr_module_run(session, &cubridge_on_open, NULL, &session->state, report);
    if (status == CUBRIDGE_OK)
        *opened = session;
    else
        free_session(session);
    return status;
}

void cbr_module_close(void *opened)
{
    if (cubridge_on_close.run)
        (void)cbr_module_run(opened, &cubridge_on_close, NULL, NULL, NULL);
    free_session(opened);
}
