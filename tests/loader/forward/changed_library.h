/* What the tests call in changed_library.c. */
#ifndef TESTS_FORWARD_CHANGED_LIBRARY_H
#define TESTS_FORWARD_CHANGED_LIBRARY_H

enum { REACHED_PLAIN_NAME = 1000, REACHED_VERSIONED_NAME };

int cufftGetProperty(int part, int *value);
int cusolverGetProperty(int part, int *value);
int cusparseGetProperty(int part, int *value);
const char *cusparseGetErrorString(int status);

int cusparseCreateCsr(void);
int cufftXtSetDistribution(void);
int cufftXtSetJITCallback(void);
int __cufftXtSetJITCallback_12_7(void); // NOLINT(bugprone-reserved-identifier,cert-dcl*)

/* It returns the algorithm that reached it, if every other argument is in its place. */
typedef int transposer(long a, int b, int c, int d, long e, long f, long g, long h, long i, long j,
                       int k, int l, int m, int algorithm, long n);
transposer cusparseCsr2cscEx2, cusparseCsr2cscEx2_bufferSize;
#define TRANSPOSE(function, algorithm) \
    function(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, algorithm, 14)

#endif
