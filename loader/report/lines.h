/* A report's text has several lines, and so may a path, a soname or a symbol that it quotes. Those
 * must not pass for lines of ours, so their line breaks become \x0a. */
#ifndef LOADER_REPORT_LINES_H
#define LOADER_REPORT_LINES_H

#include "loader/base/arena.h"

/* Mends each mention in `text` of a file or folder on this path. Either may be NULL. */
const char *cbr_names_on_one_line(cbr_arena *arena, const char *text, const char *path);

/* Does the same, and also mends each break that no label of ours follows. */
const char *cbr_message_lines(cbr_arena *arena, const char *message, const char *path);

#endif
