/* A stand-in reports the release whose interface it has, since programs choose their calls and
 * their structs by that. */
#ifndef LOADER_FORWARD_VERSIONS_H
#define LOADER_FORWARD_VERSIONS_H

#include "loader/forward/stand_in.h"

enum { OLD_CUDA = OLD == 11 ? 11080 : 12090 };
enum {
    CUBLAS_MINOR = OLD == 11 ? 11 : 9,
    CUBLAS_PATCH = OLD == 11 ? 3 : 2,
    OLD_CUBLAS = 10000 * OLD + 100 * CUBLAS_MINOR + CUBLAS_PATCH
};

/* `invalid` is the API's status for a bad argument. */
static inline int give_number(int *place, int number, int invalid)
{
    if (!place)
        return invalid;
    *place = number;
    return 0;
}

/* `part` is a libraryPropertyType. */
static inline int give_part(int part, int *place, int major, int minor, int patch, int invalid)
{
    const int parts[] = {major, minor, patch};
    return part >= 0 && part < 3 ? give_number(place, parts[part], invalid) : invalid;
}

#endif
