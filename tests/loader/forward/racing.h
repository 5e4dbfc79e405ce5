/* First calls from several threads at once. */
#ifndef TESTS_FORWARD_RACING_H
#define TESTS_FORWARD_RACING_H

#include "tests/loader/forward/newer_library.h"
#include "tests/support/check.h"

#include <pthread.h>

enum { RACERS = 8 };

typedef struct racer {
    pthread_t thread;
    pthread_barrier_t *start;
    __typeof__(cublasDdot) *function;
    double result;
} racer;

static inline void *race(void *argument)
{
    racer *self = argument;
    pthread_barrier_wait(self->start);
    self->result = self->function(MANY_ARGUMENTS);
    return NULL;
}

static inline void assert_all_threads_get(double expected, __typeof__(cublasDdot) *function)
{
    racer racers[RACERS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, RACERS);
    for (int i = 0; i < RACERS; i++) {
        racers[i] = (racer){.start = &start, .function = function};
        assert_int_equal(pthread_create(&racers[i].thread, NULL, race, &racers[i]), 0);
    }
    for (int i = 0; i < RACERS; i++) {
        pthread_join(racers[i].thread, NULL);
        assert_true(racers[i].result == expected);
    }
    pthread_barrier_destroy(&start);
}

#endif
