/* dlopen() of the winners, by path, each after what it needs. */
#ifndef LOADER_LOAD_LOAD_H
#define LOADER_LOAD_LOAD_H

#include "loader/state.h"

/* Loads one library with its parts, and verifies it. */
cubridge_status cbr_load_candidate(cbr_lookup *lookup, cbr_candidate *candidate);

/* Does that for the chosen set, and then sets the requested pointers. */
cubridge_status cbr_load_choice(cbr_lookup *lookup);

#endif
