#include "providers/runtime/cpu/pool.h"

#include "providers/runtime/common/threads.h"

#include <fenv.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct helper {
    thread_pool *pool;
    pthread_t thread;
    pthread_cond_t wake;
    bool has_work;
} helper;

struct thread_pool {
    pid_t process; /* that has the threads; 0 before the first is wanted */
    int capacity;
    int started;

    pthread_mutex_t lock;
    pthread_cond_t finished;
    pool_task *task;
    void *context;
    int workers;
    int busy;
    bool stopping;

    helper helpers[]; /* helper i is worker i + 1 */
};

static void run_task(pool_task *task, void *context, worker_id worker)
{
    fenv_t callers;
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    task(context, worker);
    (void)fesetenv(&callers);
}

static void *serve(void *argument)
{
    helper *self = argument;
    thread_pool *pool = self->pool;
    int index = (int)(self - pool->helpers) + 1;

    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (!self->has_work) {
            pthread_cond_wait(&self->wake, &pool->lock);
            continue;
        }
        self->has_work = false;
        pthread_mutex_unlock(&pool->lock);
        run_task(pool->task, pool->context, (worker_id){index, pool->workers});
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->finished);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* A child of fork() has none of the threads, and its copy of the lock may be held for ever. */
static void claim_for_this_process(thread_pool *pool)
{
    pid_t process = getpid();
    if (pool->process == process)
        return;
    pool->process = process;
    pool->started = 0;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->finished, NULL);
}

static bool start_helper(thread_pool *pool, helper *next)
{
    *next = (helper){.pool = pool, .wake = PTHREAD_COND_INITIALIZER};
    return cbr_start_thread(&next->thread, serve, next);
}

/* Returns how many of the wanted helpers there are. */
static int recruit(thread_pool *pool, int wanted)
{
    claim_for_this_process(pool);
    while (pool->started < wanted && pool->started < pool->capacity - 1 &&
           start_helper(pool, &pool->helpers[pool->started]))
        pool->started++;
    return pool->started < wanted ? pool->started : wanted;
}

void cbr_pool_run(thread_pool *pool, int workers, pool_task *task, void *context)
{
    int helpers = workers > 1 ? recruit(pool, workers - 1) : 0;
    if (helpers == 0) {
        run_task(task, context, (worker_id){0, 1});
        return;
    }

    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->workers = helpers + 1;
    pool->busy = helpers;
    for (int i = 0; i < helpers; i++)
        pool->helpers[i].has_work = true;
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < helpers; i++)
        pthread_cond_signal(&pool->helpers[i].wake);

    run_task(task, context, (worker_id){0, helpers + 1});

    pthread_mutex_lock(&pool->lock);
    while (pool->busy > 0)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static thread_pool *new_pool(int capacity)
{
    thread_pool *pool = calloc(1, sizeof *pool + (size_t)(capacity - 1) * sizeof(helper));
    if (pool)
        pool->capacity = capacity;
    return pool;
}

thread_pool *cbr_pool_for(provider_object *owner, int capacity)
{
    thread_pool *pool = new_pool(capacity);
    if (!pool && is_ok(owner))
        owner->status = cbr_raise(owner->errors, CUBRIDGE_OUT_OF_MEMORY,
                                  "free some memory, or use fewer threads",
                                  "could not allocate a pool of %d threads", capacity);
    return pool;
}

static void stop_helpers(thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_mutex_unlock(&pool->lock);
    for (helper *each = pool->helpers; each < pool->helpers + pool->started; each++) {
        pthread_cond_signal(&each->wake);
        pthread_join(each->thread, NULL);
        pthread_cond_destroy(&each->wake);
    }
    pthread_cond_destroy(&pool->finished);
    pthread_mutex_destroy(&pool->lock);
}

void cbr_pool_destroy(thread_pool *pool)
{
    if (pool && pool->process == getpid())
        stop_helpers(pool);
    free(pool);
}
