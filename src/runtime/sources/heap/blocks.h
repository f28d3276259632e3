// The picked blocks that are live, by address, in a table of fixed size. Signal safe. All needs the
// lock, unless it says otherwise.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_BLOCKS_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_BLOCKS_H

#include "layout/arena.h"
#include "runtime/sources/heap/picker.h"

enum {
    BLOCKS_MOST = 12 << 10,
    BLOCKS_FILTER_BITS = 19,
    BLOCKS_GRAIN_BITS = 4, // of the usual alignment
};

struct block {
    uintptr_t address;
    struct arena_tally *holder;
    struct pick pick;
};

// A bit for each hash that some block has.
extern uint64_t blocks_filter[(1 << BLOCKS_FILTER_BITS) / 64] __attribute__((visibility("hidden")));

// Every free reads the filter, so neighbours in the heap share its cache lines.
static inline size_t blocks_hash(uintptr_t address) {
    uintptr_t grain = address >> BLOCKS_GRAIN_BITS;
    return (grain ^ grain >> BLOCKS_FILTER_BITS) % (1 << BLOCKS_FILTER_BITS);
}

// Neither needs the lock, and neither is false for a block of the caller's that is in the table.
static inline bool blocks_may_hold(uintptr_t address) {
    size_t hash = blocks_hash(address);
    uint64_t bits = __atomic_load_n(&blocks_filter[hash / 64], __ATOMIC_RELAXED);
    return __builtin_expect(bits >> hash % 64 & 1, 0);
}
bool blocks_probably_hold(uintptr_t address);

bool blocks_prepare(void); // false when there is no memory for the table
bool blocks_are_full(void);
void blocks_add(const struct block *block); // of a new address, while not full

// NULL when there is none. Valid until the next change.
struct block *blocks_find(uintptr_t address);
void blocks_remove(struct block *block);

// Drops about half of the blocks, the light ones by chance, and gives their weight to those that
// stay. `reweigh` hears of each change before it is made; a dropped block's weight is 0.
void blocks_thin(void (*reweigh)(const struct block *block, uint64_t weight));

void blocks_clear(void); // with no other thread

#endif
