/* cuFFT's interface, which is the same in every major. Its header is not in every toolkit that can
 * build the provider. A plan and a result are ints. */
#ifndef PROVIDERS_MD_CUDA_CUFFT_ABI_H
#define PROVIDERS_MD_CUDA_CUFFT_ABI_H

#include <stddef.h>

enum { FFT_ALLOCATION_FAILED = 2, FFT_REAL_TO_COMPLEX = 0x2A, FFT_COMPLEX_TO_REAL = 0x2C };

#define CUFFT_FUNCTIONS(X)                                                       \
    X(cufftCreate, int *plan)                                                    \
    X(cufftDestroy, int plan)                                                    \
    X(cufftExecC2R, int plan, void *in, float *out)                              \
    X(cufftExecR2C, int plan, float *in, void *out)                              \
    X(cufftMakePlan3d, int plan, int x, int y, int z, int type, size_t *scratch) \
    X(cufftSetAutoAllocation, int plan, int allocates)                           \
    X(cufftSetStream, int plan, void *stream)                                    \
    X(cufftSetWorkArea, int plan, void *scratch)

#endif
