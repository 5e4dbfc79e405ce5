/* Takes the place of the C library's allocator, for every library in the process, so that a test
 * can fail each allocation in turn. A sanitizer has its own allocator, so there the program is
 * skipped. */
#ifndef TESTS_SCARCE_MEMORY_H
#define TESTS_SCARCE_MEMORY_H

#include <stdbool.h>

typedef struct shortage {
    long first;       /* how many allocations succeed before one fails */
    bool lasts;       /* all later ones fail too */
    bool in_children; /* it strikes in each child, counted from its fork(), and not here */
    bool kills;       /* it brings SIGKILL, as when the kernel has promised more than it has */
} shortage;

void begin_shortage(shortage wanted);

/* Returns whether it has struck. */
bool end_shortage(void);

#endif
