/* The reports as JSON. docs/cuprobe.md gives the keys. */
#ifndef TOOLS_CUPROBE_JSON_H
#define TOOLS_CUPROBE_JSON_H

#include "loader/base/arena.h"

#include <cubridge/report.h>

#include <stdio.h>

/* A string, or null if the text is NULL or empty. */
const char *json_or_null(cbr_arena *arena, const char *text);

/* A member of the top-level object, from a list of values that are JSON already. */
const char *json_array_member(cbr_arena *arena, const char *key, const cbr_list *values);

/* The member "shim", from a list of shim_verdict. */
const char *shim_json_member(cbr_arena *arena, const cbr_list *verdicts);

const char *json_diagnostics_member(cbr_arena *arena, const cubridge_report *report);
const char *json_libraries_member(cbr_arena *arena, const cubridge_report *report);

/* Writes the top-level object, which begins with its schema. */
void json_write_object(cbr_arena *arena, FILE *stream, const cbr_list *members);

/* Prints the report, with any further members, which may be NULL. */
void json_print_report(cbr_arena *arena, const cubridge_report *report, const cbr_list *members);
void json_write_report(cbr_arena *arena, FILE *stream, const cubridge_report *report,
                       const cbr_list *members);

#endif
