/* Whether dlopen() failed for want of memory, which its message does not reliably say. */
#ifndef LOADER_LOAD_ROOM_H
#define LOADER_LOAD_ROOM_H

#include "loader/base/arena.h"

#define CBR_FIX_NO_ROOM "free some memory, or raise ulimit -v"

/* Call this straight after dlopen() of `path` has failed, with errno cleared before that. Returns
 * dlerror()'s text, and sets `lacked_memory`. */
const char *cbr_why_not_loaded(cbr_arena *arena, const char *path, bool *lacked_memory);

#endif
