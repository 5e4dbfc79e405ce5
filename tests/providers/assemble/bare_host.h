/* A host that opens a provider module without the loader, so that a test decides what each driver
 * function does. */
#ifndef TESTS_BARE_HOST_H
#define TESTS_BARE_HOST_H

#include "suite.h"

#include <cubridge/provider.h>

typedef void any_function(void);

typedef struct bare_host {
    cubridge_host host;
    cubridge_info info;
    any_function *(*resolve)(const char *symbol);
    const cubridge_provider *provider;
    void *session;
} bare_host;

/* To this host, a report is an outcome, which keeps the first error. */
static inline cubridge_report *as_report(outcome *result)
{
    return (cubridge_report *)result;
}

/* Set `resolve` first, and `host.allocator` and `info.device` if they matter. */
cubridge_status bare_open(bare_host *self, const char *module, outcome *result);
void bare_close(bare_host *self);

cubridge_status bare_create(const bare_host *self, const problem *subject,
                            cubridge_assembler *assembler, outcome *result);

#endif
