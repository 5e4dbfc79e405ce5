/* Fixes for a file whose fault is where it lies. */
#ifndef LOADER_EXPLAIN_PLACES_H
#define LOADER_EXPLAIN_PLACES_H

#include "loader/base/arena.h"

#include <cubridge/status.h>

/* `cuprobe env --dir` leaves this file among its links. Its lines are the names of the links, the
 * full paths of the command's operands, and `--shim` if that was given. */
#define CBR_LINKS_RECORD ".cuprobe-env"

/* The lines of a folder's record; none if cuprobe did not write that folder. */
cbr_list cbr_links_record(cbr_arena *arena, const char *folder);

/* The fix for a file on a noexec mount, or for one of cuprobe's links that has lost its target.
 * NULL for any other file. */
const char *cbr_fix_place(cbr_arena *arena, cubridge_status flaw, const char *path);

#endif
