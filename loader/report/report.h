/* Filling a report. Every function accepts a NULL report and NULL strings. */
#ifndef LOADER_REPORT_REPORT_H
#define LOADER_REPORT_REPORT_H

#include "loader/base/arena.h"

#include <cubridge/report.h>

/* Both copy their strings. The first returns the diagnostic's code. */
cubridge_status cbr_report_add(cubridge_report *report, cubridge_diagnostic diagnostic);
void cbr_report_add_candidate(cubridge_report *report, cubridge_candidate candidate);

/* The same, from the fields of a diagnostic: CBR_REPORT(report, .code = ..., .message = ...). */
#define CBR_REPORT(report, ...) cbr_report_add(report, (cubridge_diagnostic){__VA_ARGS__})

/* An error about no library in particular. Returns `code`. */
cubridge_status cbr_fail(cubridge_report *report, cubridge_status code, const char *fix,
                         const char *format, ...) CBR_PRINTF(4, 5);
cubridge_status cbr_fail_memory(cubridge_report *report);

/* The index that the next diagnostic will get. */
size_t cbr_report_mark(const cubridge_report *report);

/* A conclusion that was drawn while memory ran out cannot be trusted. This replaces the diagnostics
 * from `mark` on with that cause, and returns its code. */
cubridge_status cbr_report_blame_memory(cubridge_report *report, size_t mark);

/* An attempt failed but another took its place: the errors from `mark` on get a lower severity,
 * and `outcome`, if not NULL, as a last line. */
void cbr_report_demote(cubridge_report *report, size_t mark, cubridge_severity severity,
                       const char *outcome);

/* Turns the warnings from `mark` on into notes. */
void cbr_report_make_notes(cubridge_report *report, size_t mark);

/* Puts `name` for `path` wherever that stands. In a fix, which a shell may get, a name that would
 * need quoting is left out. */
void cbr_report_rename(cubridge_report *report, const char *path, const char *name);

const char *cbr_severity_name(cubridge_severity severity);

#endif
