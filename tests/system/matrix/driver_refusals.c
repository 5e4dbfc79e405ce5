/* A provider opens only if the driver exports every function on its list. Those that the test
 * driver does not model fail when called. This is compiled with each toolkit's cuda.h, since the
 * symbols' names depend on it. */
#include "providers/runtime/cuda/driver.h"

static int refuse(void)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

#define REFUSING_STUB(function) \
    int refused_##function(void) __asm__(QUOTE(function)) __attribute__((weak, alias("refuse")));

DRIVER_FUNCTIONS(REFUSING_STUB)
