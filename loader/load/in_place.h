/* Loads a library so that it still finds what it opens by name. */
#ifndef LOADER_LOAD_IN_PLACE_H
#define LOADER_LOAD_IN_PLACE_H

#include "loader/inspect/candidate.h"

/* Works as dlopen() of the candidate's path does. Load the catalog's parts of it first. */
void *cbr_open_in_place(cbr_arena *arena, const cbr_candidate *candidate, int flags);

#endif
