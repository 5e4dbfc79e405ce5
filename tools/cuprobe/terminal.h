/* Text for an 80-column terminal. Everything that is printed is made printable first. Colour is
 * used only on a terminal, and never if NO_COLOR is set. */
#ifndef TOOLS_CUPROBE_TERMINAL_H
#define TOOLS_CUPROBE_TERMINAL_H

#include "loader/base/arena.h"

#include <cubridge/report.h>

#include <stdio.h>

/* A row of a two-column table. The text wraps within its column; the label may be empty. */
void print_row(cbr_arena *arena, const char *label, const char *text);

/* A row of items joined by commas, which wraps only between items. */
void print_items(cbr_arena *arena, const char *label, const cbr_list *items);

void print_diagnostic(cbr_arena *arena, FILE *stream, const cubridge_diagnostic *item);

/* The diagnostics of at least this severity, the gravest first. Returns how many. */
size_t print_diagnostics(cbr_arena *arena, FILE *stream, const cubridge_report *report,
                         cubridge_severity at_least);

#endif
