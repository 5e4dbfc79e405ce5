/* From a command's history to diagnostics, through the exam that check uses:
 *
 *     history --> weigh --> subjects whose trials are replays --> repair --> verdict */
#ifndef PROBES_TRACE_EXPLAIN_EXPLAIN_H
#define PROBES_TRACE_EXPLAIN_EXPLAIN_H

#include "probes/check/check.h"
#include "probes/trace/watch/command.h"
#include "probes/trace/watch/history.h"

/* Call this while the command runs. It reads the files that have been loaded, and asks the driver
 * once CUDA is in use, so that little is left to do afterwards. It reports nothing, and is false if
 * no CUDA is in use yet. */
bool trace_prepare(exam *state, const history *seen);

/* Reports on a command that has ended. Returns a list of shim_verdict. */
cbr_list trace_explain(exam *state, const history *seen, const command *child);

#endif
