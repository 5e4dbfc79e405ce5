#include "loader/forward/adapters/versions.h"

enum { INVALID_INPUT = 3, INTERNAL_ERROR = 11 };

/* NVRTC has no status for "not supported". */
STAND_IN(INTERNAL_ERROR)

OVERRIDE(nvrtcVersion, int, (int *major, int *minor))
{
    int status = give_number(major, OLD_MAJOR, INVALID_INPUT);
    return status ? status : give_number(minor, OLD_MINOR, INVALID_INPUT);
}
