/* One run of the pipeline: search, inspect, select, load and verify, and explain. */
#ifndef LOADER_LOOKUP_H
#define LOADER_LOOKUP_H

#include "loader/state.h"

/* The second borrows settings already read. Either way, end the look-up whatever the result: it
 * holds a lock, so that the next thread's choice sees what this one loaded. A thread may nest
 * look-ups, since providers call back, and fork() waits for them. */
cubridge_status cbr_lookup_begin(cbr_lookup *lookup, const cubridge_options *options,
                                 cubridge_report *report);
cubridge_status cbr_lookup_begin_with(cbr_lookup *lookup, const cbr_machine *machine,
                                      const cbr_settings *settings, cubridge_report *report);

/* Writes the candidates into the report, frees everything, and returns the final status. */
cubridge_status cbr_lookup_end(cbr_lookup *lookup, cubridge_status status);

/* Chooses the driver, and loads it if asked to. Having none is an error if it is wanted or pinned,
 * and otherwise a warning. */
cubridge_status cbr_lookup_driver(cbr_lookup *lookup, bool load);

/* Chooses the set. May be repeated after the wants or the question have changed. */
cubridge_status cbr_lookup_select(cbr_lookup *lookup);

/* Adds a library that comes with the driver to the choice, and returns it; or NULL. */
cbr_candidate *cbr_lookup_of_driver(cbr_lookup *lookup, cbr_library_id library);

/* The requests, the driver and the set, in one step; with `load`, they are loaded too. */
cubridge_status cbr_lookup_run(cbr_lookup *lookup, const cubridge_request *requests, size_t count,
                               bool load);

#endif
