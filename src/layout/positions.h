// Where each thread was last seen: by the sampler in the arena, and by the watcher in its file of
// waits. Unlike in other records, the live references may be to later ones, or past a reader's
// copy.
#ifndef NESTPROF_LAYOUT_POSITIONS_H
#define NESTPROF_LAYOUT_POSITIONS_H

#include "layout/arena.h"

enum {
    POSITION_STAYS = 8,
    STAY_UNIT_NS = 10000000,
};

// A frame that every sample since some moment has had, with all its callers. One word, so that it
// is never torn; 0 is none. `since` is in STAY_UNIT_NS from the start of the image.
static inline uint64_t stay_of(arena_ref node, uint32_t since) {
    return (uint64_t)since << 32 | node;
}

static inline arena_ref stay_node(uint64_t stay) {
    return (arena_ref)stay;
}

static inline uint32_t stay_since(uint64_t stay) {
    return (uint32_t)(stay >> 32);
}

// Made at a thread's first sample. All live but the thread.
struct arena_position {
    struct arena_record record;
    arena_ref thread;
    arena_ref tally; // of the latest sample
    uint32_t reserved;
    uint64_t seen_ns;               // when that was taken, on CLOCK_MONOTONIC
    uint64_t stays[POSITION_STAYS]; // outermost first
};

// Made when a thread is first found blocked. All live but the thread.
struct arena_sighting {
    struct arena_record record;
    arena_ref thread; // of the image's own arena
    arena_ref wait;   // the latest; 0 when it has since been blocked at an unknown one
    uint32_t stopped; // 1 when a signal or a debugger holds it
    // On CLOCK_MONOTONIC: the first and the last of the looks that all found it at that wait.
    uint64_t since_ns, seen_ns;
};

#endif
