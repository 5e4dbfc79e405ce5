/* Where a link library's real library comes from. A program asks the loader, in link_search.c. A
 * provider module has no loader, and links loader/module/libraries.c in that file's place. */
#ifndef LOADER_FORWARD_LINK_SEARCH_H
#define LOADER_FORWARD_LINK_SEARCH_H

#include "loader/forward/forward.h"

typedef struct link_outcome {
    void *handle;   /* or NULL */
    int cuda_major; /* or 0, if it is not known */
    char error[];   /* empty if all is well */
} link_outcome;

/* The linker takes only those link libraries that are called, and each adds an entry. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*)
extern forward_library *const __start_cbr_linked[] __attribute__((weak, visibility("hidden")));
extern forward_library *const __stop_cbr_linked[] __attribute__((weak, visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)

/* The result is from malloc(), and is NULL if memory is short. */
link_outcome *cbr_link_search(const forward_library *library);

#endif
