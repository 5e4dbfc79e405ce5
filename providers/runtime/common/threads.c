#include "providers/runtime/common/threads.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct task_queue {
    numbered_task *task;
    void *context;
    size_t count, threads;
    atomic_size_t next;
} task_queue;

bool cbr_start_thread(pthread_t *thread, void *(*function)(void *), void *argument)
{
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    int error = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return error == 0;
}

/* Tasks of like length run in rounds. Those of a last round that is not full divide the threads. */
static int allowance_for(const task_queue *queue, size_t index)
{
    size_t place = index % queue->threads, round = queue->count - (index - place);
    return round < queue->threads ? (int)((queue->threads + place) / round) : 1;
}

static void *serve(void *argument)
{
    task_queue *queue = argument;
    for (size_t index = 0; (index = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        queue->task(queue->context, index, allowance_for(queue, index));
    return NULL;
}

void cbr_run_each(size_t count, int threads, numbered_task *task, void *context)
{
    task_queue queue = {task, context, .count = count, .threads = (size_t)threads};
    size_t wanted = count < queue.threads ? count : queue.threads, started = 0;
    pthread_t *helpers = wanted > 1 ? calloc(wanted - 1, sizeof *helpers) : NULL;
    while (helpers && started < wanted - 1 && cbr_start_thread(&helpers[started], serve, &queue))
        started++;
    serve(&queue);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(helpers);
}
