/* The loader's hash table, for code whose allocations do not fail. */
#ifndef PROBES_BASE_MAP_H
#define PROBES_BASE_MAP_H

#include "loader/base/map.h"
#include "probes/base/memory.h"

typedef cbr_map string_map;

static inline void *map_get(const string_map *map, const char *key)
{
    return cbr_map_get(map, key);
}

static inline void map_put(cbr_arena *arena, string_map *map, const char *key, const void *value)
{
    if (!cbr_map_put(arena, map, key, value))
        on_no_memory();
}

#endif
