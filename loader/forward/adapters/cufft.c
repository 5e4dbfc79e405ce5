#include "loader/forward/adapters/versions.h"

enum { INVALID_VALUE = 4 };
enum { MAJOR = OLD - 1, MINOR = OLD == 11 ? 9 : 4, PATCH = OLD == 11 ? 0 : 1 };

OVERRIDE(cufftGetVersion, int, (int *version))
{
    return give_number(version, 1000 * MAJOR + 100 * MINOR + PATCH, INVALID_VALUE);
}

OVERRIDE(cufftGetProperty, int, (int part, int *value))
{
    return give_part(part, value, MAJOR, MINOR, PATCH, INVALID_VALUE);
}
