/* What the trace could not watch. Each is a doubt, so that silence is not taken for health. */
#ifndef PROBES_TRACE_EXPLAIN_BLIND_SPOTS_H
#define PROBES_TRACE_EXPLAIN_BLIND_SPOTS_H

#include "probes/check/check.h"
#include "probes/trace/watch/command.h"
#include "probes/trace/watch/history.h"

void report_blind_spots(exam *state, const history *seen, const command *child, bool saw_cuda);

#endif
