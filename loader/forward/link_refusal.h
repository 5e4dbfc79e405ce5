/* The words for a call that a link library could not make in the library that was loaded. */
#ifndef LOADER_FORWARD_LINK_REFUSAL_H
#define LOADER_FORWARD_LINK_REFUSAL_H

#include "loader/forward/forward.h"

/* The text lasts until the process ends. `cuda_major` is the loaded library's, or 0. */
const char *cbr_link_refusal(forward_slot *slot, int cuda_major);

#endif
