/* The one function of cubridge::cublasLt that is more than a jump. */
#include "loader/forward/preferences.h"

#include <stddef.h>

int cbr_real_cublasLtMatmulPreferenceSetAttribute(void *, int, const void *, size_t);
int cublasLtMatmulPreferenceSetAttribute(void *preference, int attribute, const void *value,
                                         size_t size);

int cublasLtMatmulPreferenceSetAttribute(void *preference, int attribute, const void *value,
                                         size_t size)
{
    return status_of_preference(attribute, cbr_real_cublasLtMatmulPreferenceSetAttribute(
                                               preference, attribute, value, size));
}
