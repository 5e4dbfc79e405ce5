/* It is never launched. What it was compiled with shows in the module's strings. */
#include "note.cuh"

#include <cubridge/module.h>

extern const char kernel_note[] = KERNEL_NOTE " " GREETING;

__global__ void kernel(int *result)
{
    constexpr int inherited[] = {INHERITED};
    static_assert(inherited[1] == 4 && FROM_NVCC == 5);
    static_assert(__cplusplus == (CUBRIDGE_CUDA_MAJOR < 12 ? 201703 : 202002));
    *result = inherited[0];
}
