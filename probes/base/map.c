#include "probes/base/map.h"

#include "loader/base/text.h"

#include <string.h>

struct map_slot {
    const char *key;
    const void *value;
};

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static struct map_slot *slot_for(const string_map *map, const char *key)
{
    size_t index = hash_bytes(HASH_START, key, strlen(key)) % map->capacity;
    while (map->slots[index].key && !cbr_equal(map->slots[index].key, key))
        index = (index + 1) % map->capacity;
    return &map->slots[index];
}

void *map_get(const string_map *map, const char *key)
{
    return map->capacity ? (void *)slot_for(map, key)->value : NULL;
}

static void grow(cbr_arena *arena, string_map *map)
{
    string_map old = *map;
    map->capacity = 2 * old.capacity + 31;
    map->slots = must_allocate(arena, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key) = old.slots[i];
}

void map_put(cbr_arena *arena, string_map *map, const char *key, const void *value)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    struct map_slot *slot = slot_for(map, key);
    map->count += !slot->key;
    *slot = (struct map_slot){key, value};
}
