#include "loader/forward/adapters/versions.h"

enum { INVALID_VALUE = 3, NOT_SUPPORTED = 9 };

STAND_IN(NOT_SUPPORTED)

OVERRIDE(cusolverGetVersion, int, (int *version))
{
    return give_number(version, OLD_PACKED, INVALID_VALUE);
}

OVERRIDE(cusolverGetProperty, int, (int part, int *value))
{
    return give_part(part, value, INVALID_VALUE);
}
