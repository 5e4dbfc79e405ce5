/* The loader's hash table, for code whose allocations do not fail. */
#ifndef PROBES_BASE_MAP_H
#define PROBES_BASE_MAP_H

#include "loader/base/map.h"
#include "probes/base/memory.h"

#include <string.h>

typedef cbr_map string_map;

static inline void *map_get(const string_map *map, const char *key)
{
    return cbr_map_get(map, key);
}

/* For keys that are many, and are sure to last as long as the map. */
static inline void map_put_lasting(cbr_arena *arena, string_map *map, const char *key,
                                   const void *value)
{
    if (!cbr_map_put(arena, map, key, value))
        on_no_memory();
}

/* The key is copied. Most maps are caches, and cannot know whether a caller's text will last. */
static inline void map_put(cbr_arena *arena, string_map *map, const char *key, const void *value)
{
    size_t size = strlen(key) + 1;
    map_put_lasting(arena, map, memcpy(must_allocate(arena, size), key, size), value);
}

#endif
