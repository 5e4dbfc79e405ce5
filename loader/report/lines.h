/* A report's text has several lines, and so may a path, a soname or a symbol that it quotes. Those
 * must not pass for lines of ours, so their line breaks become \x0a. */
#ifndef LOADER_REPORT_LINES_H
#define LOADER_REPORT_LINES_H

#include "loader/base/arena.h"

/* Both take NULL for an empty string. `path` is the one that the diagnostic is about. */
const char *cbr_message_lines(cbr_arena *arena, const char *message, const char *path);
const char *cbr_fix_lines(cbr_arena *arena, const char *fix, const char *path);

#endif
