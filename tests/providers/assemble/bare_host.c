#include "bare_host.h"

#include <dlfcn.h>
#include <stdio.h>

static cubridge_status load(const cubridge_host *host, const cubridge_request *requests,
                            size_t count, cubridge_report *report)
{
    (void)report;
    assert_int_equal(count, 1);
    assert_string_equal(requests->library, "cuda");
    for (size_t i = 0; i < requests->symbol_count; i++) {
        any_function *function = ((const bare_host *)host)->resolve(requests->symbols[i].name);
        if (!function)
            fail_msg("the provider wants %s", requests->symbols[i].name);
        memcpy(requests->symbols[i].pointer, &function, sizeof function);
    }
    return CUBRIDGE_OK;
}

static cubridge_status diagnose(cubridge_report *report, cubridge_severity severity,
                                cubridge_status code, const char *message, const char *fix)
{
    outcome *result = (outcome *)report;
    assert_int_equal(severity, CUBRIDGE_ERROR);
    assert_string_not_equal(fix, "");
    if (result && result->status == CUBRIDGE_OK) {
        result->status = code;
        snprintf(result->message, sizeof result->message, "%s", message);
    }
    return code;
}

static cubridge_status driver_failed(const cubridge_host *host, const char *call, int result,
                                     cubridge_report *report)
{
    (void)host;
    assert_int_not_equal(result, 0);
    return diagnose(report, CUBRIDGE_ERROR, CUBRIDGE_CUDA_ERROR, call, "ask the driver");
}

cubridge_status bare_open(bare_host *self, const char *module, outcome *result)
{
    void *handle = dlopen(module, RTLD_NOW);
    if (!handle)
        fail_msg("%s", dlerror());
    void *symbol = dlsym(handle, "cubridge_provider_entry");
    __typeof__(cubridge_provider_entry) *entry = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    assert_null(entry(CUBRIDGE_PROVIDER_ABI + 1, CUBRIDGE_PROVIDER_ABI + 9));
    self->provider = entry(1, CUBRIDGE_PROVIDER_ABI + 9);

    self->info.size = sizeof self->info;
    self->host = (cubridge_host){sizeof self->host, &self->info,  self->host.allocator, load,
                                 diagnose,          driver_failed};
    self->session = NULL;
    return self->provider->open(&self->host, &self->session, as_report(result));
}

void bare_close(bare_host *self)
{
    if (self->session)
        self->provider->close(self->session);
}

cubridge_status bare_create(const bare_host *self, const problem *subject,
                            cubridge_assembler *assembler, outcome *result)
{
    const cubridge_capability *capability = self->provider->capabilities[0];
    assert_string_equal(capability->name, CUBRIDGE_ASSEMBLE);
    cubridge_assembler_config config = {sizeof config, subject->precision, subject->args.nall,
                                        subject->args.nframes};
    *assembler = (cubridge_assembler){capability->table, NULL};
    return assembler->table->create(self->session, &config, &assembler->state, as_report(result));
}
