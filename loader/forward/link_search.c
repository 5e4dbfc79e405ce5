#include "loader/forward/link_search.h"

#include "loader/base/arena.h"

#include <cubridge/libraries.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The loader warns if the program's own runtime is too new for the driver or the GPU. */
static bool blames_runtime(const cubridge_report *report)
{
    const cubridge_diagnostic *each = NULL;
    for (size_t i = 0; (each = cubridge_report_diagnostic(report, i)); i++)
        if (each->severity == CUBRIDGE_WARNING && strcmp(each->library, "cudart") == 0)
            return true;
    return false;
}

/* The first library to be loaded fixes the major of all. So it should be a major that has every
 * library that the program calls. Returns 0 if none has, and the loader then chooses as usual. */
static int major_with_all(cubridge_report *report)
{
    cubridge_request requests[16];
    size_t count = 0;
    for (forward_library *const *linked = __start_cbr_linked;
         linked != __stop_cbr_linked && count < CBR_COUNT(requests); linked++)
        if (!(*linked)->is_of_driver)
            requests[count++] = (cubridge_request){sizeof *requests, (*linked)->name};
    int major = 0;
    if (count > 1 && cubridge_find(NULL, requests, count, report) == CUBRIDGE_OK) {
        for (size_t i = 0; i < count && !major; i++) {
            const cubridge_candidate *chosen =
                cubridge_report_selected(report, requests[i].library);
            major = chosen ? chosen->cuda_major : 0;
        }
    }
    cubridge_report_clear(report);
    return major;
}

static link_outcome *search(const forward_library *library, cubridge_report *report)
{
    cubridge_request request = {sizeof request, library->name};
    cubridge_options options = {sizeof options, library->is_of_driver ? 0 : major_with_all(report)};
    bool loaded = cubridge_load(&options, &request, 1, report) == CUBRIDGE_OK;
    const cubridge_candidate *chosen =
        loaded ? cubridge_report_selected(report, library->name) : NULL;
    void *handle = chosen ? dlopen(chosen->soname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool warns = !library->needs_no_runtime && blames_runtime(report);
    const char *error = cubridge_report_text(report, warns ? CUBRIDGE_WARNING : CUBRIDGE_ERROR);
    size_t size = strlen(error) + 1;
    link_outcome *outcome = handle || *error ? malloc(sizeof *outcome + size) : NULL;
    if (outcome) {
        outcome->handle = handle;
        outcome->cuda_major = chosen ? chosen->cuda_major : 0;
        memcpy(outcome->error, error, size);
    }
    return outcome;
}

link_outcome *cbr_link_search(const forward_library *library)
{
    cubridge_report *report = cubridge_report_create();
    link_outcome *outcome = report ? search(library, report) : NULL;
    cubridge_report_destroy(report);
    return outcome;
}
