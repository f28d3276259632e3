// A hash table from 64-bit keys to 32-bit ids. Zero is the empty map.
#ifndef NESTPROF_BASE_ID_MAP_H
#define NESTPROF_BASE_ID_MAP_H

#include <stddef.h>
#include <stdint.h>

#define NO_ID UINT32_MAX

struct id_map {
    struct id_map_slot *slots;
    size_t count, capacity;
};

static inline uint64_t id_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

uint32_t *no_ids(size_t count); // an array of NO_ID, which the caller frees

uint32_t id_map_find(const struct id_map *map, uint64_t key); // NO_ID when absent
void id_map_prefetch(const struct id_map *map, uint64_t key); // for a search that comes soon
// Returns the key's id, which becomes `id` (never NO_ID) if the key is new.
uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t id);
void id_map_free(struct id_map *map);

#endif
