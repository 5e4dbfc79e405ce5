#include "loader/forward/adapters/versions.h"

enum { INVALID_VALUE = 4, NOT_SUPPORTED = 16 };

STAND_IN(NOT_SUPPORTED)

OVERRIDE(cufftGetVersion, int, (int *version))
{
    return give_number(version, OLD_PACKED, INVALID_VALUE);
}

OVERRIDE(cufftGetProperty, int, (int part, int *value))
{
    return give_part(part, value, INVALID_VALUE);
}
