#include "loader/forward/link_search.h"

#include <cubridge/libraries.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static link_outcome *search(const forward_library *library, cubridge_report *report)
{
    cubridge_request request = {sizeof request, library->name};
    void *handle = NULL;
    if (cubridge_load(NULL, &request, 1, report) == CUBRIDGE_OK) {
        const cubridge_candidate *chosen = cubridge_report_selected(report, library->name);
        handle = chosen ? dlopen(chosen->soname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    }
    const char *error = handle ? "" : cubridge_report_text(report, CUBRIDGE_ERROR);
    size_t size = strlen(error) + 1;
    link_outcome *outcome = handle || *error ? malloc(sizeof *outcome + size) : NULL;
    if (outcome) {
        outcome->handle = handle;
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
