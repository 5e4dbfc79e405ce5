/* Open the provider that fits this machine, and get its capabilities.
 *
 * Ownership: the caller closes a context, after destroying everything made from it. Capability
 * tables and the info belong to the context. Provider modules stay loaded.
 *
 * Thread safety: a context may be shared between threads, except while it is being closed.
 * Opening a CUDA provider starts the driver, which a child of fork() cannot use: there, CUDA
 * calls return CUBRIDGE_FORKED. The CPU provider works on both sides of a fork().
 *
 * Errors: with the provider "auto", falling back to the CPU succeeds and leaves a warning that
 * names the cause. Asking for CUDA, by provider, major or device, never falls back. NULL for
 * a context, as a failed opening leaves it, or for a result gives CUBRIDGE_INVALID_ARGUMENT. */
#ifndef CUBRIDGE_CONTEXT_H
#define CUBRIDGE_CONTEXT_H

#include <cubridge/libraries.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cubridge_context cubridge_context;

/* What a provider must offer in order to be chosen. */
typedef struct cubridge_needs {
    size_t size;
    const char *capability;      /* or NULL for any provider */
    uint32_t capability_version; /* the oldest that will do */

    /* Loaded, as by cubridge_load(), from the major of a CUDA provider. Ignored for the CPU. */
    const cubridge_request *libraries;
    size_t library_count;
} cubridge_needs;

/* What was opened. Later releases append fields. */
typedef struct cubridge_info {
    size_t size;
    const char *provider; /* "cpu", "cuda12", ... */
    const char *module;   /* the provider's file */
    int cuda_major;       /* 0 if the provider does not use CUDA */
    int driver_version;   /* 1000 * major + 10 * minor of the newest CUDA it supports, or 0 */
    int device;           /* the driver's ordinal, or -1 */
    int architecture;     /* 90 for sm_90, or 0 */
    const char *device_name;
    const char *device_uuid; /* "GPU-<uuid>" or "MIG-<uuid>", or empty */
    int threads;             /* that the provider may use on the host */
} cubridge_info;

/* A capability's functions, and the value that they take as their first argument. */
typedef struct cubridge_binding {
    const void *table;
    void *session;
    uint32_t version;
} cubridge_binding;

/* `needs` may be NULL. On failure `*context` is NULL. */
cubridge_status cubridge_open(const cubridge_options *options, const cubridge_needs *needs,
                              cubridge_context **context, cubridge_report *report);

/* Accepts NULL. As with free(), the pointer means nothing afterwards, so set it to NULL if it might
 * be used or closed again. */
void cubridge_close(cubridge_context *context);

/* NULL for NULL. */
const cubridge_info *cubridge_context_info(const cubridge_context *context);

/* Binds a capability of at least `version`, and only now loads the libraries that it names. On
 * failure the binding is zeroed. */
cubridge_status cubridge_bind(cubridge_context *context, const char *capability, uint32_t version,
                              cubridge_binding *binding, cubridge_report *report);

#ifdef __cplusplus
}
#endif
#endif
