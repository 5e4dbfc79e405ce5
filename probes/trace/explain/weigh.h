/* Which of a run's failures matter. Healthy programs try names that fail, and broken ones fall back
 * on the CPU and exit with 0, so neither a failure nor the exit status decides that alone. */
#ifndef PROBES_TRACE_EXPLAIN_WEIGH_H
#define PROBES_TRACE_EXPLAIN_WEIGH_H

#include "probes/trace/explain/replay.h"

/* ld.so maps nothing for a file that it has already under another name. This finds those. */
void settle_aliases(exam *state, const process *running);

/* The process's own failures that nothing made good, as a list of failure. */
cbr_list weigh_failures(exam *state, const history *seen, const process *running,
                        bool command_failed);

/* True if the process loaded any of the libraries that compute, as against the driver. */
bool has_toolkit_library(const process *running);

bool is_nvidia_request(const request *asked);

/* True for Python itself and the likes of ctypes, which open libraries on behalf of others. */
bool is_go_between(const request *object);

/* A library's name without its folder and its version: "libcublas" for libcublas.so.12. */
const char *stem_of(cbr_arena *arena, const char *name);

#endif
