/* An import often ends before its package asks for any of CUDA's libraries, and then proves
 * nothing about them. So what check has against that package still stands, as a doubt. */
#ifndef PROBES_TRACE_EXPLAIN_UNREACHED_H
#define PROBES_TRACE_EXPLAIN_UNREACHED_H

#include "probes/check/check.h"
#include "probes/trace/watch/command.h"
#include "probes/trace/watch/history.h"

void report_unreached(exam *state, const history *seen, const command *child);

#endif
