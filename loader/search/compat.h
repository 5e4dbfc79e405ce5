/* Where packages put a forward-compatible driver, which ld.so is seldom told of. */
#ifndef LOADER_SEARCH_COMPAT_H
#define LOADER_SEARCH_COMPAT_H

#include "loader/search/folders.h"

void cbr_search_for_compat_drivers(cbr_search *search);

#endif
