/* The interface between libcubridge (the host) and a provider module. docs/providers.md walks
 * through writing one. A module includes this header, exports cubridge_provider_entry(), and
 * links neither libcubridge nor any shared CUDA library. With <cubridge/module.h>, all of that is
 * done for you.
 *
 * Ownership: everything that the entry point returns is static. The host struct and all that it
 * points to stay valid from open() until close() returns.
 *
 * Thread safety: the host's functions are safe. Keep all state in the session: one module can
 * serve many sessions at once, opened by different copies of the host.
 *
 * Errors: return a status and describe it with diagnose(). Never print, abort or exit.
 *
 * Structs begin with their size and only grow. Test for a field that is newer than ABI 1 with
 * CUBRIDGE_HAS_FIELD before you read it. */
#ifndef CUBRIDGE_PROVIDER_H
#define CUBRIDGE_PROVIDER_H

#include <cubridge/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUBRIDGE_PROVIDER_ABI 1

#define CUBRIDGE_HAS_FIELD(type, pointer, field) \
    ((pointer)->size >= offsetof(type, field) + sizeof((pointer)->field))

typedef struct cubridge_host cubridge_host;
struct cubridge_host {
    size_t size;

    /* For a CUDA provider, the driver has been started and `info->device` is the GPU to use. */
    const cubridge_info *info;

    /* The application's allocator, or NULL. */
    const cubridge_allocator *allocator;

    /* cubridge_load(), with the application's options and within this provider's CUDA major. */
    cubridge_status (*load)(const cubridge_host *host, const cubridge_request *requests,
                            size_t count, cubridge_report *report);

    /* Adds a diagnostic, copying both strings, and returns `code`. */
    cubridge_status (*diagnose)(cubridge_report *report, cubridge_severity severity,
                                cubridge_status code, const char *message, const char *fix);

    /* Adds the error for a failed driver call, and returns the status that `result` maps to. */
    cubridge_status (*driver_failed)(const cubridge_host *host, const char *call, int result,
                                     cubridge_report *report);

    /* The rest is newer than ABI 1. */

    /* Loads one library as load() does, and gives its handle, for dlsym(). Do not close it. */
    cubridge_status (*library)(const cubridge_host *host, const char *name, void **handle,
                               cubridge_report *report);

    /* cubridge_refuse_handle(), which the capabilities' inline functions call. */
    cubridge_status (*refuse_handle)(const char *function, const void *handle,
                                     cubridge_report *report);
};

typedef struct cubridge_capability {
    size_t size;
    const char *name;
    uint32_t version;  /* each version serves callers of all earlier ones */
    const void *table; /* defined by the capability's own header */

    /* The host loads these before it hands out the table. It sets their symbols' pointers each
     * time, so pointers that belong to a session are better fetched through load(). */
    const cubridge_request *libraries;
    size_t library_count;
} cubridge_capability;

typedef struct cubridge_provider {
    size_t size;
    uint32_t abi;           /* the ABI that the module chose */
    const char *name;       /* NAME, in a file called cubridge-NAME.so */
    int cuda_major;         /* N if the name is "cudaN", else 0 */
    int min_driver_version; /* 1000 * major + 10 * minor; 0 for the oldest driver of its major */

    const cubridge_capability *const *capabilities;
    size_t capability_count;

    cubridge_status (*open)(const cubridge_host *host, void **session, cubridge_report *report);
    void (*close)(void *session);
} cubridge_provider;

/* The host offers the range of ABIs that it speaks. The module answers with the newest that it
 * shares, or NULL if there is none. The call must do nothing else. */
__attribute__((visibility("default"))) const cubridge_provider *
cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi);

#ifdef __cplusplus
}
#endif
#endif
