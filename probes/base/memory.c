#include "probes/base/memory.h"

#include <stdlib.h>

void (*on_no_memory)(void) = abort;

void *must_allocate(cbr_arena *arena, size_t size)
{
    void *memory = cbr_alloc(arena, 1, size);
    if (!memory)
        on_no_memory();
    return memory;
}
