/* What every assembler, potential and simulation has: its session, the memory that it holds, and
 * the outcome of its current call. That memory is the host's on the CPU, and the device's on a GPU.
 *
 * The first error of a call stays in `status`, and later requests then do nothing. So a sequence of
 * allocations or driver calls needs one check, at its end. */
#ifndef PROVIDERS_RUNTIME_COMMON_OBJECT_H
#define PROVIDERS_RUNTIME_COMMON_OBJECT_H

#include "providers/runtime/common/session.h"

typedef struct provider_object {
    const provider_session *session;
    error_sink errors;
    cubridge_status status;
    struct tracked_block *blocks;
    uint64_t bytes; /* in all the blocks */
} provider_object;

/* Makes a zeroed struct of `size` bytes whose first member is a provider_object, or reports why not
 * and returns NULL. Freeing it does not release its blocks, since a child of fork() cannot. */
void *cbr_new_object(const provider_session *session, size_t size, error_sink errors);
void cbr_free_object(provider_object *self);

static inline void reset_status(provider_object *self, cubridge_report *report)
{
    self->errors.report = report;
    self->status = CUBRIDGE_OK;
}

static inline bool is_ok(const provider_object *self)
{
    return self->status == CUBRIDGE_OK;
}

/* An empty block is NULL, and so is one that is asked for after an error. These all accept NULL. */
void *cbr_allocate(provider_object *self, size_t bytes);
size_t cbr_block_size(provider_object *self, const void *block);
void cbr_release(provider_object *self, void *block);
void cbr_release_all(provider_object *self);

/* Returns `block` if it has `bytes`, and otherwise a new one, with `spare` more, in its place. */
void *cbr_reserve(provider_object *self, void *block, size_t bytes, size_t spare);

/* Divides a block into aligned parts. With no block, it only counts their bytes. */
typedef struct divider {
    char *block;
    size_t alignment, used;
} divider;

static inline void *next_part(divider *self, size_t bytes)
{
    void *part = self->block ? self->block + self->used : NULL;
    self->used += divide_up(bytes, self->alignment) * self->alignment;
    return part;
}

#endif
