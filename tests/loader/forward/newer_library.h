/* What the tests call in newer_library.c. */
#ifndef TESTS_FORWARD_NEWER_LIBRARY_H
#define TESTS_FORWARD_NEWER_LIBRARY_H

#include <stddef.h>

/* More of each kind than fit the registers of either architecture. */
#define MANY_PARAMETERS                                                                         \
    int a, double b, int c, double d, int e, double f, int g, double h, int i, double j, int k, \
        double l, int m, double n, int o, double p, int q, double r, int s, double t
#define MANY_ARGUMENTS 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20

/* Largest when each argument is in its place: the sum of the squares from 1 to 20. */
#define WEIGHED_SUM                                                                        \
    (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + \
     12 * l + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r + 19 * s + 20 * t)
enum { RIGHT_SUM = 2870 };

typedef struct performance {
    int algorithm, status;
    float time;
    size_t memory;
    int determinism, math, reserved[3];
} performance;

int cublasGetProperty(int part, int *value);
double cublasDdot(MANY_PARAMETERS);
int cublasLtGetProperty(int part, int *value);
int cublasLtMatmulPreferenceSetAttribute(void *preference, int attribute, const void *value,
                                         size_t size);
int cudnnDestroy(const int *status);
int cudnnSetActivationDescriptor(const int *status, int mode, int propagation, double coefficient);
int cudnnFindConvolutionForwardAlgorithmEx(const int *status, long b, long c, long d, long e,
                                           long f, long g, long h, int most, int *count,
                                           performance *results, void *workspace, size_t bytes);

#endif
