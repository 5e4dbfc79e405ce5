/* The reports as JSON. docs/cuprobe.md gives the keys. */
#ifndef TOOLS_CUPROBE_JSON_H
#define TOOLS_CUPROBE_JSON_H

#include "loader/base/arena.h"

#include <cubridge/report.h>

#include <stdio.h>

/* A member of the top-level object, from a list of values that are JSON already. */
const char *json_array_member(cbr_arena *arena, const char *key, const cbr_list *values);

/* The member "shim", from a list of shim_verdict. */
const char *shim_json_member(cbr_arena *arena, const cbr_list *verdicts);

/* Prints the report, with any further members, which may be NULL. */
void json_print_report(cbr_arena *arena, const cubridge_report *report, const cbr_list *members);
void json_write_report(cbr_arena *arena, FILE *stream, const cubridge_report *report,
                       const cbr_list *members);

#endif
