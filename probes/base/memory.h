/* Allocation that does not fail. Probes run in tools, never in an application, so having no memory
 * may end the process. */
#ifndef PROBES_BASE_MEMORY_H
#define PROBES_BASE_MEMORY_H

#include "loader/base/arena.h"

/* This is called when there is no memory, and must not return. It is abort() unless the tool sets
 * it. */
extern void (*on_no_memory)(void);

/* The memory is zeroed. */
void *must_allocate(cbr_arena *arena, size_t size);
#define NEW(arena, type) ((type *)must_allocate(arena, sizeof(type)))

#endif
