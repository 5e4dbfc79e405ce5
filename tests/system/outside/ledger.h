/* An application's allocator, which counts what it gives and gets back. */
#ifndef TESTS_OUTSIDE_LEDGER_H
#define TESTS_OUTSIDE_LEDGER_H

#include "tests/support/check.h"

#include <cubridge/options.h>

typedef struct ledger {
    int (*allocate)(void **block, size_t bytes);
    int (*release)(void *block);
    cubridge_memory memory;
    int limit, allocated, released;
} ledger;

static inline void *allocate_from(void *user, size_t bytes, cubridge_memory memory)
{
    ledger *books = user;
    void *block = NULL;
    assert_int_equal(memory, books->memory);
    if (books->allocated == books->limit)
        return NULL;
    assert_int_equal(books->allocate(&block, bytes), 0);
    books->allocated++;
    return block;
}

static inline void release_to(void *user, void *block, cubridge_memory memory)
{
    ledger *books = user;
    assert_int_equal(memory, books->memory);
    assert_int_equal(books->release(block), 0);
    books->released++;
}

#endif
