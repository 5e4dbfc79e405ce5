/* Threads for tasks that are independent of each other. They last for one call, so a fork() between
 * calls leaves nothing to mend. */
#ifndef PROVIDERS_RUNTIME_COMMON_THREADS_H
#define PROVIDERS_RUNTIME_COMMON_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* The thread blocks every signal, so that the application's handlers run on its own threads. */
bool cbr_start_thread(pthread_t *thread, void *(*function)(void *), void *argument);

/* `allowance` is the task's part of the threads, which is all that it should use for work of its
 * own. A module has no thread-local variables, since glibc aborts if it cannot allocate those. */
typedef void numbered_task(void *context, size_t index, int allowance);

/* Runs `task` once for each index below `count`, on at most `threads` threads of which the caller
 * is one, and waits for them. Fewer take part if the system refuses a thread. */
void cbr_run_each(size_t count, int threads, numbered_task *task, void *context);

#endif
