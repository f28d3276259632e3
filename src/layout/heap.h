// The heap's records in an arena: one for the process, and tallies that are longer than others.
//
// Sizes are bytes, and estimates unless their variance is 0. A variance is in KiB squared; those of
// different tallies add up, and they err on the high side. Moments are on CLOCK_MONOTONIC.
// A forked child starts with an empty heap. A block belongs to the tally that allocated it,
// whichever thread frees it.
#ifndef NESTPROF_LAYOUT_HEAP_H
#define NESTPROF_LAYOUT_HEAP_H

#include "layout/arena.h"

enum heap_standing {
    HEAP_RECORDED,
    HEAP_TURNED_OFF,    // by --no-heap or --no-sample
    HEAP_OWN_ALLOCATOR, // the executable, or a library ahead of ours, defines malloc
    HEAP_SANITIZER,
    HEAP_OTHER_TOOL, // valgrind, or another profiler of the heap
    HEAP_ATTACHED,   // recorded from inside, where calls of malloc pass us by
    HEAP_NO_MEMORY,  // for our own table
    HEAP_STANDINGS
};

enum heap_flag {
    HEAP_THINNED = 1 << 0,    // the table of blocks filled, and fewer now stand for the rest
    HEAP_UNSEEN_NEW = 1 << 1, // the executable has its own operator new, which may avoid malloc
};

// At most one, ahead of the heap's tallies. A process that has allocated too little for a sample
// has none. Nor has one that an older version recorded.
struct arena_heap {
    struct arena_record record;
    uint16_t standing; // enum heap_standing; all that follows is 0 unless HEAP_RECORDED
    uint16_t flags;    // live, as is the rest: enum heap_flag
    uint64_t epoch;    // rises with each new peak
    // A kill may leave these two one block apart from the sums of the tallies, which are right.
    uint64_t live, peak;
    uint64_t peak_ns;
    uint64_t interval; // the most that a sample has stood for; larger blocks are exact
};

// The heap's source is the one whose first metric has this name. Its metrics are the first three
// of enum heap_value.
#define HEAP_FIRST_METRIC "heap-allocated"
#define HEAP_METRICS                                                                               \
    {                                                                                              \
        {HEAP_FIRST_METRIC, "bytes", "heap-allocated", 1}, {"heap-live", "bytes", "heap-live", 1}, \
            {"heap-peak", "bytes", "heap-peak", 1},                                                \
    }

// The values of each of its tallies, that of ARENA_WALK_NO_ROOM included. The leaf is the call of
// malloc, mmap or the like; there is none where the stack could not be walked.
enum heap_value {
    HEAP_ALLOCATED,
    HEAP_LIVE,
    HEAP_AT_PEAK, // read it through heap_at_peak
    HEAP_METRIC_COUNT,

    HEAP_ALLOCATED_VARIANCE = HEAP_METRIC_COUNT,
    HEAP_LIVE_VARIANCE,
    HEAP_AT_PEAK_VARIANCE, // read it through heap_variance_at_peak
    HEAP_EPOCH,            // of the peak that the two values above were copied for

    HEAP_HIGH,          // the most that HEAP_LIVE has been
    HEAP_HIGHS,         // how often that rose
    HEAP_FIRST_HIGH_NS, // when it first did,
    HEAP_LAST_HIGH_NS,  // and last
    // The integral of HEAP_HIGH between those moments, in KiB times milliseconds. Steady growth
    // makes it half of HEAP_HIGH times the span, an early jump nearly all, a late one nearly none.
    HEAP_HIGH_AREA,

    HEAP_MAPPED, // 1 if the bytes came from mmap, and so may never have been touched
    HEAP_VALUES
};

// A tally copies its live bytes before its first change after a peak. Until then they are its part.
static inline uint64_t heap_at_peak(const uint64_t *values, uint64_t epoch) {
    return values[values[HEAP_EPOCH] >= epoch ? HEAP_AT_PEAK : HEAP_LIVE];
}

static inline uint64_t heap_variance_at_peak(const uint64_t *values, uint64_t epoch) {
    return values[values[HEAP_EPOCH] >= epoch ? HEAP_AT_PEAK_VARIANCE : HEAP_LIVE_VARIANCE];
}

#endif
