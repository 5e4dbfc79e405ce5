/* The examination of someone else's binaries, which cuprobe's check, run and env share:
 *
 *     subjects --> surroundings --> trial --> repair --> verdict
 *
 * Each stage is a folder that uses only those before it, and whose header says what it does.
 * Nothing here prints: what is found goes into the report. Begin an exam, add subjects with
 * exam_add_operand() or exam_add_command(), diagnose or plan, and end it whatever the results. */
#ifndef PROBES_CHECK_CHECK_H
#define PROBES_CHECK_CHECK_H

#include "probes/check/verdict/verdict.h"

/* Returns false if a setting is bad. Subjects may then be added, but not examined. */
bool exam_begin(exam *state, const probe *asker, inquiry how);

/* Reports what stops the subjects, and what would repair that. Returns a list of shim_verdict. */
cbr_list exam_diagnose(exam *state);

/* The same, for subjects that have had their trials already. */
cbr_list exam_conclude(exam *state);

/* Makes one plan for all subjects, and reports what stays broken with it. False if the plan would
 * help one subject at another's cost. */
bool exam_plan_repair(exam *state, repair *plan);

/* After either of those, this is true if any subject uses CUDA. */
bool exam_found_cuda(const exam *state);

void exam_end(exam *state);

#endif
