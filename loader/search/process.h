/* What this process is, and what it has loaded. */
#ifndef LOADER_SEARCH_PROCESS_H
#define LOADER_SEARCH_PROCESS_H

#include "loader/base/arena.h"

/* The paths by which the process's shared objects were loaded. */
cbr_list cbr_loaded_objects(cbr_arena *arena);

/* The running program's file, or an empty string. */
const char *cbr_program_path(cbr_arena *arena);

/* The program or shared object that holds `address`, and the folders in which ld.so looks for the
 * libraries that it needs. */
const char *cbr_path_of_object_at(cbr_arena *arena, const void *address);
cbr_list cbr_run_path_of_object_at(cbr_arena *arena, const void *address);

/* The program or shared object that holds this copy of libcubridge. */
const char *cbr_own_path(cbr_arena *arena);

#endif
