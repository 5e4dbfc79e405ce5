#include "tools/cumd/common/provider.h"

#include "loader/base/text.h"

#include <stdio.h>
#include <stdlib.h>

bool provider_succeeded(const provider *opened, cubridge_status status)
{
    const char *text = cubridge_report_text(opened->report, CUBRIDGE_WARNING);
    const char *subject = *text ? cli_subject() : NULL;
    fprintf(stderr, "%s%s%s", subject ? subject : "", subject ? ": " : "", text);
    cubridge_report_clear(opened->report);
    return status == CUBRIDGE_OK;
}

static const char *option_or_variable(const cli_call *call, const char *option,
                                      const char *variable)
{
    return cli_given(call, option) ? cli_value(call, option) : getenv(variable);
}

/* The driver may show a process just one MIG instance, and unless told picks the first. A library
 * must not change the environment of a process that may have threads, so this falls to us. */
static void expose_mig_instance(const cli_call *call)
{
    const char *device = option_or_variable(call, "device", "CUBRIDGE_DEVICE");
    if (device && cbr_starts_with(device, "MIG-"))
        setenv("CUDA_VISIBLE_DEVICES", device, /* overwrite */ 0);
}

static const char *describe(cbr_arena *arena, const cubridge_info *info)
{
    if (info->cuda_major)
        return cbr_format(arena, "%s, %s (device %d, sm_%d)", info->provider, info->device_name,
                          info->device, info->architecture);
    return cbr_format(arena, "%s, %d thread%s", info->provider, info->threads,
                      info->threads == 1 ? "" : "s");
}

static bool asks_for_the_cpu(const cli_call *call)
{
    const char *asked = option_or_variable(call, "provider", "CUBRIDGE_PROVIDER");
    return asked && cbr_equal(asked, "cpu");
}

bool provider_is_pinned(const cli_call *call)
{
    const char *device = option_or_variable(call, "device", "CUBRIDGE_DEVICE");
    return (device && *device) || asks_for_the_cpu(call);
}

static const char *why_the_cpu(const cli_call *call, cubridge_report *report)
{
    if (asks_for_the_cpu(call))
        return cli_given(call, "provider") ? ", as --provider asks" : ", as CUBRIDGE_PROVIDER asks";
    return *cubridge_report_text(report, CUBRIDGE_WARNING) ? ", because CUDA cannot be used:"
                                                           : ", as the site file asks";
}

bool provider_open(cli_call *call, const char *capability, uint32_t version, provider *opened)
{
    *opened = (provider){.report = cubridge_report_create()};
    if (!opened->report)
        return cli_fail("out of memory");
    expose_mig_instance(call);

    cubridge_options options = {
        .size = sizeof options,
        .provider = cli_value(call, "provider"),
        .device = cli_value(call, "device"),
    };
    cubridge_needs needs = {
        .size = sizeof needs, .capability = capability, .capability_version = version};
    cubridge_status status = cubridge_open(&options, &needs, &opened->context, opened->report);
    if (status == CUBRIDGE_OK) {
        opened->info = cubridge_context_info(opened->context);
        opened->description = describe(&call->arena, opened->info);
        cli_say("running on provider %s%s", opened->description,
                opened->info->cuda_major ? "" : why_the_cpu(call, opened->report));
    }
    return provider_succeeded(opened, status);
}

bool provider_borrow(const provider *lender, provider *opened)
{
    *opened = *lender;
    opened->is_borrowed = true;
    opened->report = cubridge_report_create();
    return opened->report || cli_fail("out of memory");
}

void provider_close(provider *opened)
{
    if (!opened->is_borrowed)
        cubridge_close(opened->context);
    if (opened->report)
        cubridge_report_destroy(opened->report);
    *opened = (provider){0};
}
