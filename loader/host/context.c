#include "loader/host/context.h"

#include "loader/base/text.h"
#include "loader/explain/driver_errors.h"
#include "loader/report/report.h"

#include <cubridge/function.h>
#include <cubridge/handle.h>

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* If `first` is not NULL, it gets the handle of the first request's library. */
static cubridge_status load_for(const cubridge_host *host, const cubridge_request *requests,
                                size_t count, void **first, cubridge_report *report)
{
    const cubridge_context *context = (const cubridge_context *)host;
    cbr_lookup lookup;
    cubridge_status status =
        cbr_lookup_begin_with(&lookup, &context->machine, &context->settings, report);
    if (status == CUBRIDGE_OK)
        status = cbr_lookup_run(&lookup, requests, count, true);
    if (status == CUBRIDGE_OK && first)
        *first = lookup.handles[cbr_library_named(requests->library)];
    return cbr_lookup_end(&lookup, status);
}

static cubridge_status host_load(const cubridge_host *host, const cubridge_request *requests,
                                 size_t count, cubridge_report *report)
{
    return load_for(host, requests, count, NULL, report);
}

static cubridge_status host_library(const cubridge_host *host, const char *name, void **handle,
                                    cubridge_report *report)
{
    const cubridge_request request = {sizeof request, name};
    return load_for(host, &request, 1, handle, report);
}

static cubridge_status host_diagnose(cubridge_report *report, cubridge_severity severity,
                                     cubridge_status code, const char *message, const char *fix)
{
    if (severity == CUBRIDGE_ERROR && (!fix || !*fix))
        fix = "report this to the provider's authors";
    /* A report keeps only the lines that have a label. */
    cbr_arena arena = {0};
    cbr_list lines = cbr_split(&arena, message, "\n");
    CBR_REPORT(report, .code = code, .severity = severity,
               .message = cbr_join(&arena, &lines, "\nnote   "), .fix = fix);
    cbr_arena_free(&arena);
    return code;
}

static cubridge_status host_driver_failed(const cubridge_host *host, const char *call, int result,
                                          cubridge_report *report)
{
    const cubridge_context *context = (const cubridge_context *)host;
    return cbr_explain_driver_error(&context->machine, context->driver, call, result, report);
}

/* Counts the processors that a scheduler or taskset has left to this process. */
static int usable_processors(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

static cubridge_info describe(cubridge_context *context, const cbr_lookup *lookup,
                              const cbr_module *module, const cbr_device *device)
{
    cbr_arena *arena = &context->arena;
    cubridge_info info = {.size = sizeof info,
                          .provider = cbr_copy(arena, module->name),
                          .module = cbr_copy(arena, module->path),
                          .cuda_major = module->cuda_major,
                          .device = -1,
                          .device_name = "",
                          .device_uuid = "",
                          .threads = context->settings.threads ? context->settings.threads
                                                               : usable_processors()};
    if (device) {
        info.driver_version = lookup->question.driver_version;
        info.device = device->ordinal;
        info.architecture = device->sm;
        info.device_name = cbr_copy(arena, device->name);
        info.device_uuid = cbr_copy(arena, device->uuid);
    }
    return info;
}

cubridge_status cbr_context_start(cubridge_context *context, const cbr_lookup *lookup,
                                  const cbr_module *module, const cubridge_provider *provider,
                                  const cbr_device *device)
{
    const cbr_settings unpinned = context->settings;
    context->info = describe(context, lookup, module, device);
    context->driver = lookup->handles[CBR_DRIVER];
    context->host = (cubridge_host){
        .size = sizeof context->host,
        .info = &context->info,
        .allocator = context->settings.allocator.size ? &context->settings.allocator : NULL,
        .load = host_load,
        .diagnose = host_diagnose,
        .driver_failed = host_driver_failed,
        .library = host_library,
        .refuse_handle = cubridge_refuse_handle};
    if (device) {
        context->settings.cuda_major = module->cuda_major;
        context->settings.cuda_major_origin =
            cbr_format(&context->arena, "provider %s", module->name);
        context->settings.gpus = lookup->question.gpus;
    }
    cubridge_status status =
        context->arena.failed ? cbr_fail_memory(lookup->report)
                              : provider->open(&context->host, &context->session, lookup->report);
    if (status == CUBRIDGE_OK)
        context->provider = provider;
    else
        context->settings = unpinned;
    return status;
}

void cubridge_close(cubridge_context *context)
{
    if (!context)
        return;
    if (context->provider)
        context->provider->close(context->session);
    cbr_arena_free(&context->arena);
    free(context);
}

const cubridge_info *cubridge_context_info(const cubridge_context *context)
{
    return context ? &context->info : NULL;
}

static cubridge_status refuse_no_context(const char *wanted, cubridge_report *report)
{
    return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "check the status of cubridge_open()",
                    "the context for \"%s\" is NULL: it was never opened, or its opening failed",
                    wanted);
}

cubridge_status cubridge_bind(cubridge_context *context, const char *capability, uint32_t version,
                              cubridge_binding *binding, cubridge_report *report)
{
    if (binding)
        *binding = (cubridge_binding){0};
    if (!capability || !binding)
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "pass a name and a binding",
                        "cubridge_bind was given NULL for the %s",
                        capability ? "binding" : "capability");
    if (!context)
        return refuse_no_context(capability, report);
    const cubridge_capability *found = NULL;
    cubridge_status status =
        cbr_capability_find(context->provider, capability, version, &found, report);
    if (status == CUBRIDGE_OK && found->library_count)
        status = host_load(&context->host, found->libraries, found->library_count, report);
    if (status == CUBRIDGE_OK)
        *binding = (cubridge_binding){found->table, context->session, found->version};
    return status;
}

/* Such a module has loaded its libraries on opening, so a call costs no look-up. */
cubridge_status cubridge_call_function(cubridge_context *context,
                                       const cubridge_signature *signature, const void *args,
                                       cubridge_report *report)
{
    if (!signature || !signature->name || !signature->members || !args)
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                        "call the function that CUBRIDGE_FUNCTION defines",
                        "cubridge_call_function was given no %s", args ? "signature" : "arguments");
    if (!context)
        return refuse_no_context(signature->name, report);
    const cubridge_capability *found = NULL;
    if (cbr_capability_find(context->provider, CUBRIDGE_FUNCTIONS, CUBRIDGE_FUNCTIONS_VERSION,
                            &found, NULL) != CUBRIDGE_OK)
        return cbr_fail(report, CUBRIDGE_CAPABILITY_MISSING,
                        "pass the context from CUBRIDGE_OPEN, for the provider that has it",
                        "%s has no function %s", context->info.module, signature->name);
    const cubridge_functions_table *table = found->table;
    return table->call(context->session, signature, args, report);
}
