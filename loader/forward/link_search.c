#include "loader/forward/link_search.h"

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

static link_outcome *search(const forward_library *library, cubridge_report *report)
{
    cubridge_request request = {sizeof request, library->name};
    bool loaded = cubridge_load(NULL, &request, 1, report) == CUBRIDGE_OK;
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
