/* A hash table from strings to pointers, in an arena. Zero is an empty one. */
#ifndef PROBES_BASE_MAP_H
#define PROBES_BASE_MAP_H

#include "probes/base/memory.h"

#include <stdint.h>

typedef struct string_map {
    struct map_slot *slots;
    size_t count, capacity;
} string_map;

void *map_get(const string_map *map, const char *key);

/* The key is not copied. */
void map_put(cbr_arena *arena, string_map *map, const char *key, const void *value);

/* FNV-1a, continued from `hash`. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
