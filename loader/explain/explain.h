/* The end of a look-up: one root cause with its fix, and every loser with its reason. */
#ifndef LOADER_EXPLAIN_EXPLAIN_H
#define LOADER_EXPLAIN_EXPLAIN_H

#include "loader/state.h"

/* Says why no driver is usable. The strings are the look-up's. */
cubridge_diagnostic cbr_diagnose_no_driver(cbr_lookup *lookup, cubridge_severity severity);

/* Records what a driver `said` when it failed to start. If the fault is the file's and not the
 * machine's, that becomes its flaw. */
void cbr_blame_failed_start(cbr_lookup *lookup, cbr_candidate *driver, cubridge_diagnostic said);
cbr_verdict cbr_failure_as_verdict(cbr_arena *arena, const cbr_candidate *driver);

/* Each adds the root cause of a failure to the report, and returns its code. */
cubridge_status cbr_explain_no_set(cbr_lookup *lookup);
cubridge_status cbr_explain_none_of_driver(cbr_lookup *lookup, cbr_library_id library);
cubridge_status cbr_explain_candidate(cbr_lookup *lookup, const cbr_candidate *candidate,
                                      cbr_verdict verdict, cubridge_severity severity);

/* The fix for libraries that a pin or a saved selection keeps out; NULL if there is neither. */
const char *cbr_fix_pin(cbr_lookup *lookup);

/* record.c adds every candidate to the report. */
void cbr_record_candidates(cbr_lookup *lookup, bool succeeded);

#endif
