/* The provider that a command runs on. */
#ifndef CUMD_PROVIDER_H
#define CUMD_PROVIDER_H

#include "tools/cli/cli.h"

#include <cubridge/cubridge.h>

typedef struct provider {
    cubridge_context *context;
    const cubridge_info *info;
    cubridge_report *report;
    const char *description; /* such as "cpu, 8 threads" */
    bool is_borrowed;
} provider;

/* Opens what --provider and --device ask for, with a capability of at least `version`. Says on
 * standard error which provider that is, and why if it is the CPU. Close it even if this fails. */
bool provider_open(cli_call *call, const char *capability, uint32_t version, provider *opened);
void provider_close(provider *opened);

/* Shares a provider that outlives `opened`, which gets a report of its own. */
bool provider_borrow(const provider *lender, provider *opened);

/* Tells whether the user has asked for a certain device, or for the CPU. */
bool provider_is_pinned(const cli_call *call);

/* Prints the warnings and errors of a call that was given `opened->report`, and clears them. */
bool provider_succeeded(const provider *opened, cubridge_status status);

#endif
