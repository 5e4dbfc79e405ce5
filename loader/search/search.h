/* Where to look, in order of preference. docs/settings.md gives the order. */
#ifndef LOADER_SEARCH_SEARCH_H
#define LOADER_SEARCH_SEARCH_H

#include "loader/search/folders.h"

/* Each fills `search->folders`. */
void cbr_search_for_libraries(cbr_search *search);
void cbr_search_for_driver(cbr_search *search);

#endif
