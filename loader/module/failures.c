/* Turning what goes wrong in a call into a diagnosis. */
#include "loader/module/module.h"

#include <string.h>

/* The static runtime replaces these, if the module uses it. */
int cudaGetLastError(void);
const char *cudaGetErrorName(int error);
const char *cudaGetErrorString(int error);

CBR_DEFAULT int cudaGetLastError(void)
{
    return 0;
}

CBR_DEFAULT const char *cudaGetErrorName(int error)
{
    return error ? "an unknown error" : "no error";
}

CBR_DEFAULT const char *cudaGetErrorString(int error)
{
    return cudaGetErrorName(error);
}

static cubridge_status keep_first(cubridge_call *call, cubridge_status code)
{
    if (call->status == CUBRIDGE_OK)
        call->status = code;
    return call->status;
}

cubridge_status cubridge_fail(cubridge_call *call, cubridge_status code, const char *fix,
                              const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *message = cbr_vformat(&((module_call *)call)->arena, format, values);
    va_end(values);
    code = code == CUBRIDGE_OK ? CUBRIDGE_PROVIDER_FAILED : code;
    keep_first(call, call->host->diagnose(call->report, CUBRIDGE_ERROR, code, message, fix));
    return code;
}

cubridge_status cubridge_fail_thrown(cubridge_call *call, cubridge_status code, const char *what)
{
    const char *fix = code == CUBRIDGE_OUT_OF_MEMORY ? "use smaller arguments, or free some memory"
                      : code == CUBRIDGE_INVALID_ARGUMENT ? "check the call's arguments"
                                                          : NULL;
    return cubridge_fail(call, code, fix, "%s threw %s%s", ((module_call *)call)->function,
                         what ? "an exception: " : "something that is no std::exception",
                         what ? what : "");
}

cubridge_status cbr_module_driver_status(module_call *call, const char *name, int result)
{
    cubridge_call *shown = &call->shown;
    if (result == 0 || shown->status != CUBRIDGE_OK)
        return shown->status;
    return keep_first(shown, shown->host->driver_failed(shown->host, name, result, shown->report));
}

/* The runtime numbers its errors as the driver does, so the host knows the cause of many. For the
 * others, the runtime's own words say more than the host's. */
static cubridge_status fail_runtime(module_call *call, const char *source, int error)
{
    const cubridge_host *host = call->shown.host;
    if (host->driver_failed(host, source, error, NULL) != CUBRIDGE_CUDA_ERROR)
        return cbr_module_driver_status(call, source, error);
    return cubridge_fail(&call->shown, CUBRIDGE_CUDA_ERROR,
                         "check the arguments, and a launch's sizes; compute-sanitizer finds "
                         "faults in kernels",
                         "%s failed: %s\n%s returned %d, %s", call->function,
                         cudaGetErrorString(error), source, error, cudaGetErrorName(error));
}

/* Asking also clears the error, which would otherwise be blamed on the next call. */
cubridge_status cbr_module_runtime_status(module_call *call)
{
    int error = cudaGetLastError();
    return error && call->shown.status == CUBRIDGE_OK
               ? fail_runtime(call, "cudaGetLastError", error)
               : call->shown.status;
}

static bool belongs_to(const char *function, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(function, prefix, length) == 0 && function[length] >= 'A' &&
           function[length] <= 'Z';
}

/* Each library numbers its results in its own way, and only the function's name says whose it is.
 * A result of an unknown source is given as a number. */
cubridge_status cubridge_fail_cuda(cubridge_call *call, int result, const char *expression,
                                   const char *file, int line)
{
    if (call->status != CUBRIDGE_OK)
        return call->status;
    module_call *whole = (module_call *)call;
    const char *slash = strrchr(file, '/');
    size_t length = strcspn(expression, "( ");
    const char *name = length ? cbr_copy_part(&whole->arena, expression, length) : expression;
    const char *source =
        cbr_format(&whole->arena, "%s, at %s:%d,", name, slash ? slash + 1 : file, line);
    const char *lacking = cbr_module_library_lacking(name, result);
    if (lacking)
        return cubridge_fail(call, CUBRIDGE_SYMBOL_MISSING,
                             "install a later release of that library, of the same CUDA major",
                             "%s needs %s, which this machine's %s lacks", whole->function, name,
                             lacking);
    if (belongs_to(name, "cuda"))
        return fail_runtime(whole, source, result);
    if (belongs_to(name, "cu"))
        return cbr_module_driver_status(whole, source, result);
    return cubridge_fail(call, cbr_module_major ? CUBRIDGE_CUDA_ERROR : CUBRIDGE_PROVIDER_FAILED,
                         "look the number up in that function's header",
                         "%s failed: %s returned %d", whole->function, source, result);
}
