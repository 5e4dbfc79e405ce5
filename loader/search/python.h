/* Wheels and conda environments, found without asking Python. */
#ifndef LOADER_SEARCH_PYTHON_H
#define LOADER_SEARCH_PYTHON_H

#include "loader/search/folders.h"

/* These add the wheels of one site-packages folder, of those below a prefix, of the environments
 * that are in use, and of the rest that the user has. */
void cbr_search_site_packages(cbr_search *search, cbr_rule rule, const char *path);
void cbr_search_python_prefix(cbr_search *search, cbr_rule rule, const char *prefix);
void cbr_search_active_python(cbr_search *search);
void cbr_search_system_python(cbr_search *search);

#endif
