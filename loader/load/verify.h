/* A loaded library says which version it is. It cannot be unloaded, so a mismatch is final. */
#ifndef LOADER_LOAD_VERIFY_H
#define LOADER_LOAD_VERIFY_H

#include "loader/state.h"

/* Updates the candidate with its answers, and reports those that contradict the choice. */
cubridge_status cbr_verify(cbr_lookup *lookup, cbr_candidate *candidate);

#endif
