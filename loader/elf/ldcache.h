/* Reads glibc's ld.so.cache. ld.so.conf is not a substitute: it hides a stale cache. */
#ifndef LOADER_ELF_LDCACHE_H
#define LOADER_ELF_LDCACHE_H

#include "loader/base/arena.h"

typedef struct cbr_cache_entry {
    const char *name, *path;
} cbr_cache_entry;

/* The entries for this processor, in the cache's order. As for ld.so, a cache that is missing or
 * damaged is an empty one. */
cbr_list cbr_ldcache_read(cbr_arena *arena, const char *path);

#endif
