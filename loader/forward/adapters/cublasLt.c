#include "loader/forward/adapters/versions.h"
#include "loader/forward/preferences.h"

enum { INVALID_VALUE_STATUS = 7, NOT_SUPPORTED = 15 };

STAND_IN(NOT_SUPPORTED)

OVERRIDE(cublasLtGetVersion, size_t, (void))
{
    return OLD_CUBLAS;
}

OVERRIDE(cublasLtGetProperty, int, (int part, int *value))
{
    return give_part(part, value, INVALID_VALUE_STATUS);
}

OVERRIDE(cublasLtGetCudartVersion, size_t, (void))
{
    return OLD_CUDA;
}

REAL(set_preference, cublasLtMatmulPreferenceSetAttribute, int, (void *, int, const void *, size_t))

OVERRIDE(cublasLtMatmulPreferenceSetAttribute, int,
         (void *preference, int attribute, const void *value, size_t size))
{
    int status = set_preference(preference, attribute, value, size);
    return OLD == 11 ? status_of_preference(attribute, status) : status;
}
