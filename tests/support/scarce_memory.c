#include "scarce_memory.h"

#include "check.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static shortage plan;
static atomic_long count;
static pid_t planner;    /* 0 while there is no shortage */
static bool *has_struck; /* it is shared with children */

void begin_shortage(shortage wanted)
{
    if (!has_struck)
        has_struck = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(has_struck != MAP_FAILED);
    *has_struck = false;
    plan = wanted;
    count = 0;
    planner = getpid();
}

bool end_shortage(void)
{
    planner = 0;
    return *has_struck;
}

#ifdef SANITIZED

__attribute__((constructor)) static void skip_the_program(void)
{
    _exit(SKIPPED);
}

#else

static bool strikes(void)
{
    if (!planner || (getpid() != planner) != plan.in_children)
        return false;
    long index = count++;
    if (index < plan.first || (index > plan.first && !plan.lasts))
        return false;
    *has_struck = true;
    if (plan.kills)
        raise(SIGKILL);
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t items, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void *malloc(size_t size)
{
    return strikes() ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t items, size_t size)
{
    return strikes() ? NULL : __libc_calloc(items, size);
}

EXPORTED void *realloc(void *block, size_t size)
{
    return strikes() ? NULL : __libc_realloc(block, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return strikes() ? NULL : __libc_memalign(alignment, size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)

#endif
