#include "providers/md/cpu/simulation.h"

#include <string.h>

typedef struct owned_block {
    struct owned_block *next;
    size_t bytes;
    _Alignas(64) char items[];
} owned_block;

void *cbr_md_own(cpu_simulation *self, size_t count, size_t size, cubridge_status *status,
                 error_sink errors)
{
    void *memory = NULL;
    size_t bytes = sizeof(owned_block) + count * size;
    if (*status == CUBRIDGE_OK)
        *status = cbr_allocate(self->session, bytes, &memory, errors.report);
    if (!memory)
        return NULL;
    owned_block *block = memset(memory, 0, bytes);
    block->next = self->blocks;
    block->bytes = bytes;
    self->blocks = block;
    self->bytes += bytes;
    return block->items;
}

void cbr_md_disown(cpu_simulation *self, void *items)
{
    owned_block **link = &self->blocks;
    while (*link && (*link)->items != items)
        link = &(*link)->next;
    owned_block *block = *link;
    if (!block)
        return;
    *link = block->next;
    self->bytes -= block->bytes;
    cbr_release(self->session, block);
}

void cbr_md_disown_all(cpu_simulation *self)
{
    while (self->blocks)
        cbr_md_disown(self, self->blocks->items);
}
