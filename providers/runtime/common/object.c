#include "providers/runtime/common/object.h"

#include <stdlib.h>

typedef struct tracked_block {
    struct tracked_block *next;
    void *address;
    size_t bytes;
} tracked_block;

void *cbr_new_object(const provider_session *session, size_t size, error_sink errors)
{
    provider_object *self = calloc(1, size);
    if (self)
        *self = (provider_object){.session = session, .errors = errors};
    else
        (void)cbr_fail_to_allocate(errors, size, CUBRIDGE_HOST);
    return self;
}

void cbr_free_object(provider_object *self)
{
    for (tracked_block *next = NULL; self->blocks; self->blocks = next) {
        next = self->blocks->next;
        free(self->blocks);
    }
    free(self);
}

void *cbr_allocate(provider_object *self, size_t bytes)
{
    if (!is_ok(self) || bytes == 0)
        return NULL;
    void *address = NULL;
    tracked_block *record = malloc(sizeof *record);
    self->status = record ? cbr_session_allocate(self->session, bytes, &address, self->errors)
                          : cbr_fail_to_allocate(self->errors, sizeof *record, CUBRIDGE_HOST);
    if (!record || !is_ok(self)) {
        free(record);
        return NULL;
    }
    *record = (tracked_block){.next = self->blocks, .address = address, .bytes = bytes};
    self->blocks = record;
    self->bytes += bytes;
    return address;
}

static tracked_block **link_to(provider_object *self, const void *block)
{
    tracked_block **link = &self->blocks;
    while (*link && (*link)->address != block)
        link = &(*link)->next;
    return link;
}

size_t cbr_block_size(provider_object *self, const void *block)
{
    const tracked_block *record = *link_to(self, block);
    return record ? record->bytes : 0;
}

void cbr_release(provider_object *self, void *block)
{
    tracked_block **link = link_to(self, block), *record = *link;
    if (!record)
        return;
    cbr_session_release(self->session, block);
    self->bytes -= record->bytes;
    *link = record->next;
    free(record);
}

void cbr_release_all(provider_object *self)
{
    while (self->blocks)
        cbr_release(self, self->blocks->address);
}

void *cbr_reserve(provider_object *self, void *block, size_t bytes, size_t spare)
{
    if (!is_ok(self) || bytes <= cbr_block_size(self, block))
        return block;
    cbr_release(self, block);
    return cbr_allocate(self, bytes + spare);
}
