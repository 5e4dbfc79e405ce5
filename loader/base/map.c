#include "loader/base/map.h"

#include "loader/base/text.h"

#include <string.h>

struct cbr_map_slot {
    const char *key;
    const void *value;
};

uint64_t cbr_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static struct cbr_map_slot *slot_for(const cbr_map *map, const char *key)
{
    size_t index = cbr_hash_bytes(CBR_HASH_START, key, strlen(key)) % map->capacity;
    while (map->slots[index].key && !cbr_equal(map->slots[index].key, key))
        index = (index + 1) % map->capacity;
    return &map->slots[index];
}

void *cbr_map_get(const cbr_map *map, const char *key)
{
    return map->capacity ? (void *)slot_for(map, key)->value : NULL;
}

static bool grow(cbr_arena *arena, cbr_map *map)
{
    cbr_map larger = {.count = map->count, .capacity = 2 * map->capacity + 15};
    larger.slots = cbr_alloc(arena, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    *map = larger;
    return true;
}

bool cbr_map_put(cbr_arena *arena, cbr_map *map, const char *key, const void *value)
{
    if (2 * map->count >= map->capacity && !grow(arena, map))
        return false;
    struct cbr_map_slot *slot = slot_for(map, key);
    map->count += !slot->key;
    *slot = (struct cbr_map_slot){key, value};
    return true;
}

bool cbr_distinct_add(cbr_arena *arena, cbr_distinct *strings, const char *text)
{
    if (cbr_map_get(&strings->index, text) || !cbr_map_put(arena, &strings->index, text, text))
        return false;
    cbr_list_add(arena, &strings->list, text);
    return true;
}
