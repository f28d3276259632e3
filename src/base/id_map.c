#include "base/id_map.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct __attribute__((packed, aligned(4))) id_map_slot {
    uint64_t key;
    uint32_t id_plus_one; // 0 marks a free slot
};

static struct id_map_slot *slot_for(const struct id_map *map, uint64_t key) {
    size_t mask = map->capacity - 1, index = hash_word(key) & mask;
    while (map->slots[index].id_plus_one && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static void grow(struct id_map *map) {
    struct id_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = allocate(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].id_plus_one)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t id_map_find(const struct id_map *map, uint64_t key) {
    return map->capacity ? slot_for(map, key)->id_plus_one - 1 : NO_ID;
}

void id_map_prefetch(const struct id_map *map, uint64_t key) {
    if (map->capacity)
        __builtin_prefetch(&map->slots[hash_word(key) & (map->capacity - 1)]);
}

uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t id) {
    if (3 * map->count >= 2 * map->capacity)
        grow(map);
    struct id_map_slot *slot = slot_for(map, key);
    if (!slot->id_plus_one) {
        *slot = (struct id_map_slot){key, id + 1};
        map->count++;
    }
    return slot->id_plus_one - 1;
}

void id_map_free(struct id_map *map) {
    free(map->slots);
    *map = (struct id_map){0};
}

uint32_t *no_ids(size_t count) {
    return memset(reallocate(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}
