/* Mistakes in the CUBRIDGE_* variables that reading them one by one would not show. */
#ifndef LOADER_SEARCH_VARIABLES_H
#define LOADER_SEARCH_VARIABLES_H

#include "loader/search/machine.h"

#include <cubridge/report.h>

void cbr_warn_of_variables(cbr_arena *arena, const cbr_machine *machine, cubridge_report *report);

#endif
