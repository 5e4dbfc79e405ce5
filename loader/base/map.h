/* A hash table from strings to pointers, in an arena. Zero is an empty one. libc's hsearch_r()
 * cannot grow. */
#ifndef LOADER_BASE_MAP_H
#define LOADER_BASE_MAP_H

#include "loader/base/arena.h"

#include <stdint.h>

typedef struct cbr_map {
    struct cbr_map_slot *slots;
    size_t count, capacity;
} cbr_map;

void *cbr_map_get(const cbr_map *map, const char *key);

/* The key is not copied. Returns false if memory is short. */
bool cbr_map_put(cbr_arena *arena, cbr_map *map, const char *key, const void *value);

/* Strings without repeats, in the order of their adding. It takes the place of cbr_list_add_once()
 * where the list grows with the user's files. */
typedef struct cbr_distinct {
    cbr_list list;
    cbr_map index;
} cbr_distinct;

/* Returns true if the text is new. */
bool cbr_distinct_add(cbr_arena *arena, cbr_distinct *strings, const char *text);

/* FNV-1a, continued from `hash`. */
#define CBR_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t cbr_hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
