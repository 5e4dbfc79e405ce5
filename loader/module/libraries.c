/* How a module's plain calls reach the host's libraries. */
#include "loader/module/module.h"

#include "loader/forward/link_search.h"

#include <cubridge/handle.h>
#include <cubridge/link.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The loader's sets of libraries have no more bits than this. */
static cubridge_request requests[64];
static size_t request_count;

static __typeof__(cubridge_refuse_handle) *hosts_refuse_handle;

static void list_requests(void)
{
    for (forward_library *const *linked = __start_cbr_linked;
         linked != __stop_cbr_linked && request_count < CBR_COUNT(requests); linked++)
        requests[request_count++] = (cubridge_request){sizeof *requests, (*linked)->name};
}

const cubridge_request *cbr_module_libraries(size_t *count)
{
    static pthread_once_t listed = PTHREAD_ONCE_INIT;
    pthread_once(&listed, list_requests);
    *count = request_count;
    return requests;
}

static link_outcome *new_outcome(void *handle, const char *error)
{
    size_t size = strlen(error) + 1;
    link_outcome *outcome = malloc(sizeof *outcome + size);
    if (outcome) {
        outcome->handle = handle;
        outcome->cuda_major = cbr_module_major;
        memcpy(outcome->error, error, size);
    }
    return outcome;
}

/* This is reached only where cbr_module_attach() has left no outcome. */
link_outcome *cbr_link_search(const forward_library *library)
{
    (void)library;
    return new_outcome(NULL, "error[library-missing]: a module has only the libraries that it "
                             "calls, and only once it has been opened\n");
}

/* A process has one copy of a library for each major, so the first session's serves them all. */
static cubridge_status attach_library(const cubridge_host *host, forward_library *library,
                                      cubridge_report *report)
{
    link_outcome *known = __atomic_load_n(&library->outcome, __ATOMIC_ACQUIRE);
    if (known && known->handle)
        return CUBRIDGE_OK;
    void *handle = NULL;
    cubridge_status status = host->library(host, library->name, &handle, report);
    if (status != CUBRIDGE_OK)
        return status;
    link_outcome *found = new_outcome(handle, "");
    if (!found)
        return host->diagnose(report, CUBRIDGE_ERROR, CUBRIDGE_OUT_OF_MEMORY, "out of memory",
                              CBR_FIX_HOST_MEMORY);
    __atomic_store_n(&library->outcome, found, __ATOMIC_RELEASE);
    return CUBRIDGE_OK;
}

cubridge_status cbr_module_attach(const cubridge_host *host, cubridge_report *report)
{
    if (!CUBRIDGE_HAS_FIELD(cubridge_host, host, refuse_handle))
        return host->diagnose(report, CUBRIDGE_ERROR, CUBRIDGE_PROVIDER_INCOMPATIBLE,
                              "this libcubridge is older than cubridge_add_provider()",
                              "use the release of cubridge with which the module was built");
    __atomic_store_n(&hosts_refuse_handle, host->refuse_handle, __ATOMIC_RELEASE);

    /* They are loaded together first, so that they are one set. */
    size_t count = 0;
    const cubridge_request *wanted = cbr_module_libraries(&count);
    cubridge_status status = count ? host->load(host, wanted, count, report) : CUBRIDGE_OK;
    for (size_t i = 0; status == CUBRIDGE_OK && i < count; i++)
        status = attach_library(host, __start_cbr_linked[i], report);
    return status;
}

const char *cbr_module_library_lacking(const char *function, int result)
{
    for (size_t i = 0; i < request_count; i++) {
        const forward_library *library = __start_cbr_linked[i];
        const char *missing = cubridge_link_missing_function(library->name);
        if (missing && result == library->not_supported && strcmp(missing, function) == 0)
            return library->name;
    }
    return NULL;
}

/* With this, a module can call the inline functions of a handle that the application passes it. */
cubridge_status cubridge_refuse_handle(const char *function, const void *handle,
                                       cubridge_report *report)
{
    __typeof__(hosts_refuse_handle) refuse =
        __atomic_load_n(&hosts_refuse_handle, __ATOMIC_ACQUIRE);
    return refuse ? refuse(function, handle, report) : CUBRIDGE_INVALID_ARGUMENT;
}
