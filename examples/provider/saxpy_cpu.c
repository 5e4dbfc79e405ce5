#include "saxpy.h"

#include <cubridge/module.h>

CUBRIDGE_DEFINE(saxpy, call, args)
{
    for (int i = 0; i < args.count; i++)
        args.y[i] += args.a * args.x[i];
    return CUBRIDGE_OK;
}
