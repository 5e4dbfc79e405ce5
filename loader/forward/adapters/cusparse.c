#include "loader/forward/adapters/versions.h"
#include "loader/forward/transposition.h"

enum { INVALID_VALUE = 3, NOT_SUPPORTED = 10 };

STAND_IN(NOT_SUPPORTED)

OVERRIDE(cusparseGetVersion, int, (void *handle, int *version))
{
    (void)handle;
    return give_number(version, OLD_PACKED, INVALID_VALUE);
}

OVERRIDE(cusparseGetProperty, int, (int part, int *value))
{
    return give_part(part, value, INVALID_VALUE);
}

REAL(transpose, cusparseCsr2cscEx2, int, TRANSPOSITION_PARAMETERS)
REAL(size_transposition, cusparseCsr2cscEx2_bufferSize, int, TRANSPOSITION_PARAMETERS)

OVERRIDE(cusparseCsr2cscEx2, int, TRANSPOSITION_PARAMETERS)
{
    return transpose TRANSPOSITION_ARGUMENTS(NEW);
}

OVERRIDE(cusparseCsr2cscEx2_bufferSize, int, TRANSPOSITION_PARAMETERS)
{
    return size_transposition TRANSPOSITION_ARGUMENTS(NEW);
}
