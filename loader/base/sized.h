/* Structs that begin with their size, as callers and providers of any release fill them. */
#ifndef LOADER_BASE_SIZED_H
#define LOADER_BASE_SIZED_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define CBR_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* Copies `given` into `known`, zeroing the fields that an older caller lacks. Fails if `given` is
 * smaller than the struct's first release, or sets a field that this release would ignore. */
static inline bool cbr_copy_sized(void *known, size_t known_size, size_t first_size,
                                  const void *given)
{
    enum { LARGEST_PLAUSIBLE = 4096 };
    size_t size = *(const size_t *)given;
    if (size < first_size || size > LARGEST_PLAUSIBLE)
        return false;
    for (size_t i = known_size; i < size; i++)
        if (((const char *)given)[i])
            return false;
    memset(known, 0, known_size);
    memcpy(known, given, size < known_size ? size : known_size);
    return true;
}

#endif
