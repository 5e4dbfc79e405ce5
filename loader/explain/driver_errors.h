/* What the driver's result codes usually mean, and what to do about them. */
#ifndef LOADER_EXPLAIN_DRIVER_ERRORS_H
#define LOADER_EXPLAIN_DRIVER_ERRORS_H

#include "loader/search/machine.h"

#include <cubridge/report.h>

/* Adds the error for a driver call's result, and returns its status. `driver` may be NULL. */
cubridge_status cbr_explain_driver_error(const cbr_machine *machine, void *driver, const char *call,
                                         int result, cubridge_report *report);

#endif
