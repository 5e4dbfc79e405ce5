#include "loader/forward/adapters/versions.h"

enum { INVALID_VALUE = 7, NOT_SUPPORTED = 15 };

STAND_IN(NOT_SUPPORTED)

OVERRIDE(cublasGetVersion, int, (int *version))
{
    return give_number(version, OLD_CUBLAS, INVALID_VALUE);
}

OVERRIDE(cublasGetVersion_v2, int, (void *handle, int *version))
{
    (void)handle;
    return give_number(version, OLD_CUBLAS, INVALID_VALUE);
}

OVERRIDE(cublasGetProperty, int, (int part, int *value))
{
    return give_part(part, value, INVALID_VALUE);
}

OVERRIDE(cublasGetCudartVersion, size_t, (void))
{
    return OLD_CUDA;
}
