// Remembers rules by file and ELF address, so an entry is right wherever and whenever that file is
// loaded. Lock-free: an entry carries a checksum, and one torn by two writers reads as a miss.
//
// The CPU's caches are cold at each sample, so a walk costs what memory it touches. Entries lie in
// the order first met, and each remembers the one that followed it last. A familiar stack is thus
// read in sequence, without the index. Both are only hints: the key decides.
#ifndef NESTPROF_RUNTIME_UNWIND_CACHE_H
#define NESTPROF_RUNTIME_UNWIND_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/unwind/hash.h"
#include "runtime/unwind/rule.h"

enum {
    CACHE_ENTRIES = 16384, // past this the oldest are replaced
    CACHE_SETS = 8192,
    CACHE_FIRST_SETS = 256, // used until they are half full
    CACHE_WAYS = 4,
    CACHE_READ_AHEAD = 16, // entries
    CACHE_RULE_WORDS = (sizeof(struct rule) + 7) / 8,
};

// The number of an entry. Entry 0 stays empty, and stands before the first frame of a walk.
typedef uint16_t cache_place;

struct cache_entry {
    _Atomic uint64_t key, checksum, rule[CACHE_RULE_WORDS];
};

// Zeroed memory is an empty cache. Key 0 is never stored.
struct cache {
    _Atomic unsigned stored;
    _Alignas(64) _Atomic cache_place sets[CACHE_SETS][CACHE_WAYS];
    struct cache_entry entries[CACHE_ENTRIES + CACHE_READ_AHEAD];
    _Atomic cache_place followers[CACHE_ENTRIES];
};

union cache_payload {
    uint64_t words[CACHE_RULE_WORDS];
    struct rule rule;
};

// The index starts within one page, as each page first touched costs more than a whole sample.
// Rules that it loses by widening are derived again.
static inline _Atomic cache_place *cache_set(struct cache *cache, uint64_t key) {
    unsigned stored = atomic_load_explicit(&cache->stored, memory_order_relaxed);
    size_t sets = stored < CACHE_FIRST_SETS * CACHE_WAYS / 2 ? CACHE_FIRST_SETS : CACHE_SETS;
    return cache->sets[mix_word(0, key) & (sets - 1)];
}

static inline bool cache_read(struct cache_entry *entry, uint64_t key, struct rule *rule) {
    if (atomic_load_explicit(&entry->key, memory_order_relaxed) != key)
        return false;
    union cache_payload payload;
    uint64_t checksum = key;
    for (size_t i = 0; i < CACHE_RULE_WORDS; i++) {
        payload.words[i] = atomic_load_explicit(&entry->rule[i], memory_order_relaxed);
        checksum = mix_word(checksum, payload.words[i]);
    }
    *rule = payload.rule;
    return checksum == atomic_load_explicit(&entry->checksum, memory_order_relaxed);
}

static inline void cache_link(struct cache *cache, cache_place *last, cache_place next) {
    atomic_store_explicit(&cache->followers[*last], next, memory_order_relaxed);
    *last = next;
}

// `last` is the entry that this walk used last, and is moved on.
static inline bool cache_get(struct cache *cache, cache_place *last, uint64_t key,
                             struct rule *rule) {
    cache_place place = atomic_load_explicit(&cache->followers[*last], memory_order_relaxed);
    __builtin_prefetch(&cache->entries[place + CACHE_READ_AHEAD]);
    if (cache_read(&cache->entries[place], key, rule)) {
        *last = place;
        return true;
    }
    _Atomic cache_place *set = cache_set(cache, key);
    for (size_t way = 0; way < CACHE_WAYS; way++) {
        place = atomic_load_explicit(&set[way], memory_order_relaxed);
        if (place && cache_read(&cache->entries[place], key, rule)) {
            cache_link(cache, last, place);
            return true;
        }
    }
    return false;
}

// Whether a way is empty, or leads to an entry that has since gone to another set.
static inline bool cache_way_is_free(struct cache *cache, _Atomic cache_place *set, size_t way) {
    cache_place place = set[way];
    return !place || cache_set(cache, cache->entries[place].key) != set;
}

static inline void cache_put(struct cache *cache, cache_place *last, uint64_t key,
                             const struct rule *rule) {
    unsigned turn = atomic_fetch_add_explicit(&cache->stored, 1, memory_order_relaxed);
    _Atomic cache_place *set = cache_set(cache, key);
    size_t way = 0;
    while (way < CACHE_WAYS && !cache_way_is_free(cache, set, way))
        way++;
    if (way == CACHE_WAYS)
        way = turn % CACHE_WAYS;

    cache_place place = (cache_place)(1 + turn % (CACHE_ENTRIES - 1));
    struct cache_entry *entry = &cache->entries[place];
    union cache_payload payload = {{0}};
    payload.rule = *rule;
    uint64_t checksum = key;
    for (size_t i = 0; i < CACHE_RULE_WORDS; i++) {
        atomic_store_explicit(&entry->rule[i], payload.words[i], memory_order_relaxed);
        checksum = mix_word(checksum, payload.words[i]);
    }
    atomic_store_explicit(&entry->checksum, checksum, memory_order_relaxed);
    atomic_store_explicit(&entry->key, key, memory_order_relaxed);
    atomic_store_explicit(&set[way], place, memory_order_relaxed);
    cache_link(cache, last, place);
}

#endif
