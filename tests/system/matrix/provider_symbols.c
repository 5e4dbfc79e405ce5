/* Compiles only if the oldest driver of this toolkit's major has every function that the provider
 * resolves. A provider that needs a newer one must say so in min_driver_version. */
#include "driver_history.h"
#include "providers/infer/cuda/potential.h"
#include "providers/md/cuda/functions.h"

/* Passing the name on lets cuda.h turn it into the symbol, such as cuMemAlloc_v2. */
#define CHECK_FUNCTION(function) CHECK_SYMBOL(function)
#define CHECK_SYMBOL(symbol)                                     \
    _Static_assert(SINCE_##symbol <= CUDA_VERSION / 1000 * 1000, \
                   #symbol " is not in the oldest driver of this major");

DRIVER_FUNCTIONS(CHECK_FUNCTION)
INFER_DRIVER_FUNCTIONS(CHECK_FUNCTION)
MD_DRIVER_FUNCTIONS(CHECK_FUNCTION)
