/* As much of cuBLASLt 12.4.5 as it takes to be chosen and confirmed. */
#include <stddef.h>

#pragma GCC visibility push(default)
size_t cublasLtGetVersion(void);
int cublasLtGetProperty(int part, int *value);
#pragma GCC visibility pop

static const int version[] = {12, 4, 5};

size_t cublasLtGetVersion(void)
{
    int encoded = 10000 * version[0] + 100 * version[1] + version[2];
    return (size_t)encoded;
}

int cublasLtGetProperty(int part, int *value)
{
    *value = version[part];
    return 0;
}
