/* Errors, as a provider reports them to its host. */
#ifndef PROVIDERS_FAIL_H
#define PROVIDERS_FAIL_H

#include <cubridge/provider.h>

/* Who is told about one call's errors. */
typedef struct error_sink {
    const cubridge_host *host;
    cubridge_report *report;
} error_sink;

/* Each provider defines this, for the code that they share. */
const cubridge_host *cbr_session_host(const void *session);

/* Adds an error whose message is formatted as by printf(), and returns `code`. */
__attribute__((format(printf, 4, 5))) cubridge_status
cbr_fail(error_sink errors, cubridge_status code, const char *fix, const char *format, ...);

cubridge_status cbr_fail_to_allocate(error_sink errors, size_t bytes, cubridge_memory memory);

#endif
