/* Functions that need no kernel: the test driver's memory is the host's. */
#include "functions.h"

#include <cubridge/module.h>

#include <stdlib.h>

typedef struct counter {
    int calls;
    int *shown;
} counter;

CUBRIDGE_ON_OPEN(call)
{
    const char *refusing = getenv("OUTSIDE_REFUSES");
    if (refusing && strtol(refusing, NULL, 10) == CUBRIDGE_CUDA_MAJOR)
        return cubridge_fail(call, CUBRIDGE_UNSUPPORTED, "take another", "%s will not open",
                             call->host->info->provider);
    call->state = calloc(1, sizeof(counter));
    return call->state ? CUBRIDGE_OK : CUBRIDGE_OUT_OF_MEMORY;
}

CUBRIDGE_ON_CLOSE(call)
{
    const counter *own = call->state;
    if (own->shown)
        *own->shown += 100;
    free(call->state);
    return CUBRIDGE_OK;
}

CUBRIDGE_DEFINE(count_call, call, args)
{
    counter *own = call->state;
    own->shown = args.calls;
    *args.calls = ++own->calls;
    return CUBRIDGE_OK;
}

CUBRIDGE_DEFINE(add, call, args)
{
    double *a = CUBRIDGE_ARRAY(call, args.a, args.count, CUBRIDGE_IN_OUT);
    const double *b = CUBRIDGE_ARRAY(call, args.b, args.count, CUBRIDGE_IN);
    double *sum = CUBRIDGE_ARRAY(call, args.sum, args.count, CUBRIDGE_OUT);
    double *scratch = CUBRIDGE_ARRAY(call, args.sum, args.count, CUBRIDGE_SCRATCH);
    for (int i = 0; scratch && i < args.count; i++) {
        scratch[i] = a[i];
        a[i] = 0;
        sum[i] = scratch[i] + b[i];
    }
    return args.status;
}

CUBRIDGE_DEFINE(wait_for, call, args)
{
    return call->status = cubridge_assembler_wait(args.assembler, NULL, call->report);
}
