#include "loader/base/arena.h"

#include "loader/base/c_locale.h"

#include <errno.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation gets its own block, so that overruns are seen. */
#ifdef CBR_EXACT_ALLOCATIONS
enum { BLOCK_BYTES = 0, GRAIN = 1 };
#else
enum { BLOCK_BYTES = 32 * 1024, GRAIN = alignof(max_align_t) };
#endif

struct cbr_block {
    struct cbr_block *next;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

static struct cbr_block *add_block(cbr_arena *arena, size_t bytes)
{
    bool oversize = bytes > BLOCK_BYTES;
    size_t capacity = oversize ? bytes : BLOCK_BYTES;
    struct cbr_block *block = calloc(1, sizeof *block + capacity);
    if (!block)
        return NULL;
    /* An oversize block is full at once, so the current block stays in front. */
    struct cbr_block **place = oversize && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->capacity = capacity;
    block->next = *place;
    *place = block;
    return block;
}

void *cbr_alloc(cbr_arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    struct cbr_block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2) {
        bytes = (bytes + GRAIN - 1) / GRAIN * GRAIN;
        block = arena->blocks;
        if (!block || block->capacity - block->used < bytes)
            block = add_block(arena, bytes);
    }
    if (!block) {
        arena->failed = true;
        errno = ENOMEM;
        return NULL;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

void cbr_arena_free(cbr_arena *arena)
{
    while (arena->blocks) {
        struct cbr_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}

const char *cbr_copy_part(cbr_arena *arena, const char *text, size_t length)
{
    char *copy = cbr_alloc(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : "";
}

const char *cbr_copy(cbr_arena *arena, const char *text)
{
    return text && *text ? cbr_copy_part(arena, text, strlen(text)) : "";
}

const char *cbr_vformat(cbr_arena *arena, const char *format, va_list values)
{
    char *text = NULL;
    if (CBR_IN_C_LOCALE(vasprintf(&text, format, values)) < 0) {
        arena->failed = true;
        return "";
    }
    const char *copy = cbr_copy(arena, text);
    free(text);
    return copy;
}

const char *cbr_format(cbr_arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = cbr_vformat(arena, format, values);
    va_end(values);
    return text;
}

void cbr_list_add(cbr_arena *arena, cbr_list *list, const void *item)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 8;
        void **items = cbr_alloc(arena, capacity, sizeof *items);
        if (!items)
            return;
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = (void *)item;
}

void *cbr_list_new(cbr_arena *arena, cbr_list *list, size_t size)
{
    void *item = cbr_alloc(arena, 1, size);
    if (item)
        cbr_list_add(arena, list, item);
    return item;
}
