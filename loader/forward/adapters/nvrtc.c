#include "loader/forward/adapters/versions.h"

enum { INVALID_INPUT = 3 };

OVERRIDE(nvrtcVersion, int, (int *major, int *minor))
{
    int status = give_number(major, OLD, INVALID_INPUT);
    return status ? status : give_number(minor, OLD_CUDA % 1000 / 10, INVALID_INPUT);
}
