/* Each macro of function.h and module.h, in the C that is also C++. It is only compiled. */
#include <cubridge/module.h>

#define CUBRIDGE_MODULES_kernels "lib/cubridge/app-kernels"

CUBRIDGE_FUNCTION(copy, {
    int count;
    size_t size;
    const float *from;
    float to[4];
});

CUBRIDGE_FUNCTION(unused, { int nothing; });

int library_call(const float *from, float *to);
cubridge_status open_and_call(copy_args args);

CUBRIDGE_ON_OPEN(call)
{
    return cubridge_fail(call, CUBRIDGE_UNSUPPORTED, "take another", "not with %d", 1);
}

CUBRIDGE_ON_CLOSE(call)
{
    return CUBRIDGE_OK;
}

CUBRIDGE_DEFINE(copy, call, args)
{
    const float *from = CUBRIDGE_ARRAY(call, args.from, args.count, CUBRIDGE_IN);
    float *to = CUBRIDGE_ARRAY(call, args.to, args.size, CUBRIDGE_SCRATCH);
    CUBRIDGE_CHECK(call, library_call(from, to));
    return CUBRIDGE_OK;
}

cubridge_status open_and_call(copy_args args)
{
    cubridge_context *context = NULL;
    cubridge_status status = CUBRIDGE_OPEN(kernels, NULL, &context, NULL);
    return status == CUBRIDGE_OK ? copy(context, args, NULL) : status;
}
