/* The text format of the site file and of saved selections: on each line a key, blanks, and a
 * value that runs to the end of the line. Blank lines and lines that start with '#' are skipped. */
#ifndef LOADER_BASE_KEYED_FILE_H
#define LOADER_BASE_KEYED_FILE_H

#include "loader/base/arena.h"

typedef struct cbr_keyed_line {
    int number;
    const char *key, *value;
    const char *text; /* both, with the blanks between them */
} cbr_keyed_line;

/* Returns 0 or errno; EILSEQ if the file is not text. */
int cbr_keyed_file_read(cbr_arena *arena, const char *path, cbr_list *lines);

#endif
