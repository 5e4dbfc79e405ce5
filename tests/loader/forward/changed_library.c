/* cuFFT, cuSOLVER or cuSPARSE, with the functions that differ between majors. The build gives it a
 * soname, and that soname's MAJOR. */
#include "changed_library.h"

int cufftGetProperty(int part, int *value)
{
    *value = part == 0 ? MAJOR : 0;
    return 0;
}

int cusolverGetProperty(int part, int *value)
{
    return cufftGetProperty(part, value);
}

int cusparseGetProperty(int part, int *value)
{
    return cufftGetProperty(part, value);
}

const char *cusparseGetErrorString(int status)
{
    (void)status;
    return "its own words";
}

int cusparseCreateCsr(void)
{
    return REACHED_PLAIN_NAME;
}

int cufftXtSetDistribution(void)
{
    return REACHED_PLAIN_NAME;
}

int cufftXtSetJITCallback(void)
{
    return REACHED_PLAIN_NAME;
}

#if MAJOR == 11
int __cufftXtSetJITCallback_12_7(void)
{
    return REACHED_VERSIONED_NAME;
}
#endif

int cusparseCsr2cscEx2(long a, int b, int c, int d, long e, long f, long g, long h, long i, long j,
                       int k, int l, int m, int algorithm, long n)
{
    const long others[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n};
    for (long place = 0; place < 14; place++)
        if (others[place] != place + 1)
            return -1;
    return algorithm;
}

__attribute__((alias("cusparseCsr2cscEx2"))) transposer cusparseCsr2cscEx2_bufferSize;
