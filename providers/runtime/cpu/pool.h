/* A few threads that run one task together. Unlike OpenMP's, they are made anew after a fork(). */
#ifndef PROVIDERS_RUNTIME_CPU_POOL_H
#define PROVIDERS_RUNTIME_CPU_POOL_H

#include "providers/runtime/common/object.h"

typedef struct thread_pool thread_pool;

typedef struct worker_id {
    int index;
    int count;
} worker_id;

typedef void pool_task(void *context, worker_id worker);

/* Makes a pool for up to `capacity` workers, with no thread yet. Without memory it returns NULL,
 * and sets the owner's status. */
thread_pool *cbr_pool_for(provider_object *owner, int capacity);

/* Accepts NULL. */
void cbr_pool_destroy(thread_pool *pool);

/* Runs `task` on at most `workers` workers, of which the caller is the first, and waits for them.
 * Fewer take part if the system refuses a thread. All have the
 * default floating-point environment, whatever rounding or flushing to zero the application has
 * chosen. */
void cbr_pool_run(thread_pool *pool, int workers, pool_task *task, void *context);

typedef struct work_share {
    size_t begin;
    size_t end;
} work_share;

static inline work_share share_of(size_t items, worker_id worker)
{
    size_t index = (size_t)worker.index;
    size_t count = (size_t)worker.count;
    return (work_share){items * index / count, items * (index + 1) / count};
}

#endif
