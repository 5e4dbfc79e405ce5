/* The end of a look-up: one root cause with its fix, and every loser with its reason. */
#ifndef LOADER_EXPLAIN_EXPLAIN_H
#define LOADER_EXPLAIN_EXPLAIN_H

#include "loader/state.h"

/* Says why no driver is usable. The strings are the look-up's. */
cubridge_diagnostic cbr_diagnose_no_driver(cbr_lookup *lookup, cubridge_severity severity);

/* Each adds the root cause of a failure to the report, and returns its code. */
cubridge_status cbr_explain_no_set(cbr_lookup *lookup);
cubridge_status cbr_explain_candidate(cbr_lookup *lookup, const cbr_candidate *candidate,
                                      cbr_verdict verdict, cubridge_severity severity);

/* The fix for libraries that a pin or a saved selection keeps out; NULL if there is neither. */
const char *cbr_fix_pin(cbr_lookup *lookup);

/* record.c adds every candidate to the report. */
void cbr_record_candidates(cbr_lookup *lookup, bool succeeded);

#endif
