/* A driver that runs no kernel. Its device memory is the heap. It keeps count of what a provider
 * holds, fails the test on a call that a real driver would refuse, and can fail any one call. */
#ifndef TESTS_MOCK_GPU_H
#define TESTS_MOCK_GPU_H

#include "bare_host.h"

enum { MOCK_RESIDENT_BLOCKS = 12 };

typedef struct mock_gpu {
    /* Set by the test. */
    int failing_call; /* counted from 1 */
    bool cooperative;
    bool only_part_is_available;

    /* Set by the driver. */
    int calls;
    const char *failed_function;
    int retained_contexts, pushed_contexts, modules, blocks;
    int allocations, waits, launches, cooperative_launches, refused_launches;
    unsigned frames_launched;
    bool work_in_flight;
    void *last_stream;
} mock_gpu;

extern mock_gpu mock;

any_function *mock_function(const char *symbol);

/* Memory that the mock takes for the device's. Free it with mock_free(). */
char *mock_allocate(size_t bytes);
void mock_free(void *block);

#endif
