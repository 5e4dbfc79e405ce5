/* Memory that is freed all at once.
 *
 * A look-up builds hundreds of short strings. Checking each would bury the logic, so a failed
 * string is empty and sets `failed`, which the caller tests before it acts on the result. */
#ifndef LOADER_BASE_ARENA_H
#define LOADER_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define CBR_COUNT(array) (sizeof(array) / sizeof *(array))
#define CBR_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

typedef struct cbr_arena {
    struct cbr_block *blocks;
    bool failed;
} cbr_arena;

/* Returns zeroed memory, or NULL with errno set to ENOMEM. */
void *cbr_alloc(cbr_arena *arena, size_t count, size_t size);
void cbr_arena_free(cbr_arena *arena);

/* These never return NULL. */
const char *cbr_copy(cbr_arena *arena, const char *text);
const char *cbr_copy_part(cbr_arena *arena, const char *text, size_t length);
const char *cbr_format(cbr_arena *arena, const char *format, ...) CBR_PRINTF(2, 3);
const char *cbr_vformat(cbr_arena *arena, const char *format, va_list values) CBR_PRINTF(2, 0);

/* A growing list of pointers. Zero is an empty list. */
typedef struct cbr_list {
    void **items;
    size_t count, capacity;
} cbr_list;

void cbr_list_add(cbr_arena *arena, cbr_list *list, const void *item);

/* Adds a new zeroed item and returns it, or NULL. */
void *cbr_list_new(cbr_arena *arena, cbr_list *list, size_t size);

/* Items are never NULL. The list may grow during the loop. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` form a declaration
#define CBR_FOR_EACH(type, item, list)                                                        \
    for (size_t item##_at = 0, item##_go = 1; item##_go; item##_go = 0)                       \
        for (type *item = NULL; item##_at < (list).count && (item = (list).items[item##_at]); \
             item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
