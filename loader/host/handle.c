/* The part of the capabilities' inline functions that has to write to a report. */
#include <cubridge/handle.h>

#include "loader/report/report.h"

#include <string.h>

cubridge_status cubridge_refuse_handle(const char *function, const void *handle,
                                       cubridge_report *report)
{
    function = function ? function : "a call";
    if (!handle)
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "pass the address of the handle",
                        "%s was given NULL for its handle", function);
    const void *table = NULL;
    memcpy((void *)&table, handle, sizeof table);
    if (table)
        return cbr_fail(report, CUBRIDGE_CAPABILITY_MISSING,
                        "use the providers of this release of cubridge",
                        "the provider is older than %s", function);
    return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                    "check the status of the handle's creation, and destroy it only after its "
                    "last use",
                    "%s was given an empty handle: it was never created, its creation failed, or "
                    "it has been destroyed",
                    function);
}
