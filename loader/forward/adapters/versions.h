/* A stand-in reports the release whose interface it has, since programs choose their calls and
 * their structs by that. The build takes it from the catalog: OLD_MAJOR, OLD_MINOR and OLD_PATCH
 * are the library's own, and OLD_CUDA is the toolkit's. */
#ifndef LOADER_FORWARD_ADAPTERS_VERSIONS_H
#define LOADER_FORWARD_ADAPTERS_VERSIONS_H

#include "loader/forward/stand_in.h"

/* cuBLAS packs its version in the first way, and the others in the second. */
enum { OLD_CUBLAS = 10000 * OLD_MAJOR + 100 * OLD_MINOR + OLD_PATCH };
enum { OLD_PACKED = 1000 * OLD_MAJOR + 100 * OLD_MINOR + OLD_PATCH };

/* `invalid` is the API's status for a bad argument. */
static inline int give_number(int *place, int number, int invalid)
{
    if (!place)
        return invalid;
    *place = number;
    return 0;
}

/* `part` is a libraryPropertyType. */
static inline int give_part(int part, int *place, int invalid)
{
    const int parts[] = {OLD_MAJOR, OLD_MINOR, OLD_PATCH};
    return part >= 0 && part < 3 ? give_number(place, parts[part], invalid) : invalid;
}

#endif
