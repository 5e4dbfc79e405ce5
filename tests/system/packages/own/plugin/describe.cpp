#include "describe.hpp"

#include <cubridge/module.h>

#if CUBRIDGE_CUDA_MAJOR
#include <cuda.h>
static_assert(CUDA_VERSION / 1000 == CUBRIDGE_CUDA_MAJOR);
#endif

CUBRIDGE_DEFINE(describe, call, args)
{
    if (args.fault == 1)
        throw std::bad_alloc();
    if (args.fault == 2)
        throw std::invalid_argument("not that");
    if (args.fault == 3)
        throw std::range_error("too far");
    if (args.fault == 4)
        throw args.fault;
    *args.text = GREETING;
    return CUBRIDGE_OK;
}
