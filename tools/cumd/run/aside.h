/* What a run must have out of its way, and cannot prove that it will write again, is kept under a
 * new name in the same folder. These functions print what they did, and their own errors. */
#ifndef CUMD_RUN_ASIDE_H
#define CUMD_RUN_ASIDE_H

#include "loader/base/arena.h"

#include <stdint.h>

/* Renames a file such as state.xml to state.earlier-1.xml, or the next name that is free. `why`
 * completes a sentence that begins with the file's name. */
bool set_file_aside(const char *path, const char *why);

/* Copies what follows `offset` in an open file such as log.csv to log.tail-1.csv, and then cuts it
 * off. */
bool set_tail_aside(const char *path, int descriptor, int64_t offset, const char *why);

/* Lists the files of a folder that were set aside from a stem such as "state", or "*". */
const char *files_set_aside(cbr_arena *arena, const char *folder, const char *stem);

#endif
