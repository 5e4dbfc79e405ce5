/* One run of the pipeline: search, inspect, select, load and verify, report. */
#ifndef CBR_LOOKUP_H
#define CBR_LOOKUP_H

#include "loader/inspect/inventory.h"
#include "loader/load/devices.h"
#include "loader/select/select.h"

/* Holds pointers to its own fields, so it stays where it was begun. */
typedef struct cbr_lookup {
    cbr_arena arena;
    cubridge_report *report;
    cbr_machine machine;
    cbr_settings settings;
    cbr_saved_selection saved;
    cbr_inventory inventory;
    cbr_wants wants;
    cbr_question question;

    cbr_candidate *driver; /* NULL if none is usable */
    cbr_choice choice;
    void *handles[CBR_LIBRARY_COUNT];
} cbr_lookup;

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

/* Loads and verifies the chosen set, then sets the requested pointers. */
cubridge_status cbr_lookup_load(cbr_lookup *lookup);

/* The requests, the driver and the set, in one step; with `load`, they are loaded too. */
cubridge_status cbr_lookup_run(cbr_lookup *lookup, const cubridge_request *requests, size_t count,
                               bool load);

/* load.c and verify.c */
cubridge_status cbr_load_one(cbr_lookup *lookup, cbr_candidate *candidate);
cubridge_status cbr_verify(cbr_lookup *lookup, cbr_candidate *candidate);

/* True if something other than a guess fixes the choice's CUDA major. */
bool cbr_major_is_certain(const cbr_lookup *lookup);

/* explain.c: each adds the root cause of a failure, and returns its code. */
cubridge_status cbr_explain_no_driver(cbr_lookup *lookup, cubridge_severity severity);
cubridge_status cbr_explain_no_set(cbr_lookup *lookup);
cubridge_status cbr_explain_candidate(cbr_lookup *lookup, const cbr_candidate *candidate,
                                      cbr_verdict verdict, cubridge_severity severity);

/* For a driver below this major's floor. Mentions a compat driver, if there is one that fits. */
const char *cbr_fix_upgrade_driver(cbr_lookup *lookup, int cuda_major);

/* record.c */
void cbr_record_candidates(cbr_lookup *lookup, bool succeeded);

#endif
