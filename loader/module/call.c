/* What surrounds each call: the context before and after it, and the checks. */
#include "loader/module/module.h"

#include <unistd.h>

cubridge_status cbr_module_enter(module_call *call)
{
    const module_session *session = call->session;
    if (!cbr_module_major)
        return CUBRIDGE_OK;
    if (getpid() != session->process)
        return cubridge_fail(&call->shown, CUBRIDGE_FORKED,
                             "fork before opening a CUDA provider, or start the child with exec",
                             "CUDA was started in process %d, and cannot be used after fork()",
                             (int)session->process);
    return CBR_CALL_DRIVER(call, cuCtxPushCurrent_v2, session->context);
}

/* cudaSetDevice() replaces only the top of the stack, so even that leaves the caller's alone. */
void cbr_module_leave(const module_call *call)
{
    void *left = NULL;
    if (cbr_module_major)
        (void)call->session->driver.cuCtxPopCurrent_v2(&left);
}

cubridge_status cbr_module_run(const module_session *session, const cubridge_definition *definition,
                               const void *args, void **state, cubridge_report *report)
{
    module_call call = {.shown = {session->host, report, session->state},
                        .session = session,
                        .function = definition->signature ? definition->signature->name
                                                          : "opening the module"};
    if (cbr_module_enter(&call) == CUBRIDGE_OK) {
        cubridge_status returned = definition->run(&call.shown, args);
        /* Every failure has an error in the report, even one that the function did not describe. */
        if (returned != CUBRIDGE_OK && call.shown.status == CUBRIDGE_OK)
            cubridge_fail(&call.shown, returned, NULL, "%s failed, in provider %s", call.function,
                          cbr_module_name);
        cbr_module_runtime_status(&call);
        cbr_module_return_arrays(&call);
        cbr_module_leave(&call);
    }
    if (state)
        *state = call.shown.state;
    cbr_arena_free(&call.arena);
    return call.shown.status;
}
