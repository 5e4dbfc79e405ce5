/* A newer library, under whichever soname the build gives it. Its functions have real names, but
 * only show what reached them. */
#include "newer_library.h"

#include <stddef.h>

int cublasGetProperty(int part, int *value)
{
    *value = part == 0 ? 13 : 0;
    return 0;
}

int cublasLtGetProperty(int part, int *value)
{
    return cublasGetProperty(part, value);
}

double cublasDdot(MANY_PARAMETERS)
{
    return WEIGHED_SUM;
}

int cublasLtMatmulPreferenceSetAttribute(void *preference, int attribute, const void *value,
                                         size_t size)
{
    (void)preference, (void)value, (void)size;
    return attribute == 1 ? 0 : 7;
}

/* Each of cuDNN's returns the status that its first argument holds. */

int cudnnDestroy(const int *status)
{
    return *status;
}

int cudnnSetActivationDescriptor(const int *status, int mode, int propagation, double coefficient)
{
    return mode == 1 && propagation == 2 && coefficient == 0.25 ? *status : -1;
}

int cudnnFindConvolutionForwardAlgorithmEx(const int *status, long b, long c, long d, long e,
                                           long f, long g, long h, int most, int *count,
                                           performance *results, void *workspace, size_t bytes)
{
    *count = most - 1;
    for (int i = 0; i < most; i++)
        results[i] = (performance){i, i ? 3001 : 0, .memory = bytes};
    return b + c + d + e + f + g + h == 35 && workspace == count ? *status : -1;
}
