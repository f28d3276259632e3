// The anonymous mappings that are known, by falling address, since the kernel hands out ever lower
// ones. They never overlap. Signal safe, may change errno, and needs the caller's own lock.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_MAPPINGS_TABLE_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_MAPPINGS_TABLE_H

#include "layout/arena.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_MAPPINGS = 1 << 16
};

struct heap_mapping {
    uintptr_t start;
    size_t size;                // in whole pages
    struct arena_tally *holder; // NULL for a small one that was not sampled
    uint64_t bytes;             // what the holder was given for it,
    uint32_t variance;          // and how uncertain that is, in KiB squared
    uint16_t generation;        // of the arena that has the holder
    bool counts_touched;        // else its bytes are fixed
    size_t settled;             // it is touched throughout up to this offset
};

// Zero at first.
struct mapping_table {
    struct heap_mapping *entries;
    size_t count, capacity;
};

// The position of the highest mapping that starts below `end`, or the count.
size_t mapping_table_below(const struct mapping_table *table, uintptr_t end);

// It must overlap no other. False when there is no room. Entries may move.
bool mapping_table_insert(struct mapping_table *table, const struct heap_mapping *mapping);
void mapping_table_remove(struct mapping_table *table, size_t position);

#endif
