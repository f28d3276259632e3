// Remembers rules by file and ELF address, so an entry is right wherever and whenever that file is
// loaded. Lock-free: an entry carries a checksum, and one torn by two writers reads as a miss.
#ifndef NESTPROF_RUNTIME_UNWIND_CACHE_H
#define NESTPROF_RUNTIME_UNWIND_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/unwind/hash.h"
#include "runtime/unwind/rule.h"

enum {
    CACHE_SETS = 4096,
    CACHE_WAYS = 3,
    CACHE_RULE_WORDS = (sizeof(struct rule) + 7) / 8,
};

struct cache_entry {
    _Atomic uint64_t key, checksum, rule[CACHE_RULE_WORDS];
};

// Zeroed memory is an empty cache. Key 0 is never stored.
struct cache {
    struct cache_entry sets[CACHE_SETS][CACHE_WAYS];
};

union cache_payload {
    uint64_t words[CACHE_RULE_WORDS];
    struct rule rule;
};

static inline struct cache_entry *cache_set(struct cache *cache, uint64_t key) {
    return cache->sets[mix_word(0, key) % CACHE_SETS];
}

static inline bool cache_get(struct cache *cache, uint64_t key, struct rule *rule) {
    struct cache_entry *entry = cache_set(cache, key);
    for (size_t way = 0; way < CACHE_WAYS; way++, entry++) {
        if (atomic_load_explicit(&entry->key, memory_order_relaxed) != key)
            continue;
        union cache_payload payload;
        uint64_t checksum = key;
        for (size_t i = 0; i < CACHE_RULE_WORDS; i++) {
            payload.words[i] = atomic_load_explicit(&entry->rule[i], memory_order_relaxed);
            checksum = mix_word(checksum, payload.words[i]);
        }
        if (checksum == atomic_load_explicit(&entry->checksum, memory_order_relaxed)) {
            *rule = payload.rule;
            return true;
        }
    }
    return false;
}

static inline void cache_put(struct cache *cache, uint64_t key, const struct rule *rule) {
    static _Atomic unsigned evictions;
    struct cache_entry *set = cache_set(cache, key);
    size_t way = 0;
    while (way < CACHE_WAYS && atomic_load_explicit(&set[way].key, memory_order_relaxed))
        way++;
    if (way == CACHE_WAYS)
        way = atomic_fetch_add_explicit(&evictions, 1, memory_order_relaxed) % CACHE_WAYS;

    union cache_payload payload = {{0}};
    payload.rule = *rule;
    uint64_t checksum = key;
    for (size_t i = 0; i < CACHE_RULE_WORDS; i++) {
        atomic_store_explicit(&set[way].rule[i], payload.words[i], memory_order_relaxed);
        checksum = mix_word(checksum, payload.words[i]);
    }
    atomic_store_explicit(&set[way].checksum, checksum, memory_order_relaxed);
    atomic_store_explicit(&set[way].key, key, memory_order_relaxed);
}

#endif
