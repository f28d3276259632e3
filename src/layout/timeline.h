// The time axis of one process image: up to TIMELINE_BINS bins, which double in width as it runs.
// The arena has one for what the sampler saw, and the file of waits one for what the watcher saw.
// Each is made at the first sample, so an image may have neither.
//
// Bins lie on the host's CLOCK_MONOTONIC, at multiples of their width, which is a power of two. So
// those of one host nest. Hosts are aligned by the header's mpi_began_ns.
//
// A bin says where it lies, and has a check. It is written whole, first as the spare and then in
// its place, and bins double from the first to the last. So whenever the writer is killed,
// timeline_next finds whole bins that do not overlap, though the later ones may still be narrower.
#ifndef NESTPROF_LAYOUT_TIMELINE_H
#define NESTPROF_LAYOUT_TIMELINE_H

#include "layout/arena.h"

#include <string.h>

enum {
    TIMELINE_BINS = 256,
    TIMELINE_PAGE_BINS = 8,
    TIMELINE_PAGES = TIMELINE_BINS / TIMELINE_PAGE_BINS,
    TIMELINE_STACKS = 15,      // in a bin of an arena; no bin has more
    TIMELINE_WAIT_STACKS = 4,  // in a bin of a file of waits
    TIMELINE_FIRST_SHIFT = 24, // 17 ms
    TIMELINE_LAST_SHIFT = 56,
    TIMELINE_AMOUNT_BITS = 16, // an amount of 1 << this is the bin's whole width
    TIMELINE_STATE_SHIFT = 28,
};

// Time of one thread at one place. When a bin has no room, two of its most alike stacks become one,
// which has the time of both and the place of either, drawn by their times. So a bin's sum is all
// that was seen in it, and the sum over any set of places is an estimate without bias.
struct timeline_stack {
    uint32_t place;  // see timeline_place
    uint32_t amount; // 0 for none; see timeline_ns
};

// In an arena, `ref` is a tally of the sampler, or a thread for CPU time that has no stack. `state`
// is an enum arena_state, or ARENA_UNSET for the thread's own code. No time counts twice, and
// ARENA_FOR_CORE is the only state off the CPU, except on ARENA_CLOCK_WALL.
// In a file of waits, `ref` is a wait and `state` its cause.
// What the two leave of a thread's time was not seen. In a copy of a running process, `ref` may be
// past the copy's end.
static inline uint32_t timeline_place(arena_ref ref, int state) {
    return ref | (uint32_t)(state + 1) << TIMELINE_STATE_SHIFT;
}

static inline arena_ref timeline_ref(uint32_t place) {
    return place & ((1U << TIMELINE_STATE_SHIFT) - 1);
}

static inline int timeline_state(uint32_t place) {
    return (int)(place >> TIMELINE_STATE_SHIFT) - 1;
}

// As stored, it ends after as many stacks as its timeline says.
struct timeline_bin {
    uint16_t check;   // of the rest
    uint8_t shift;    // it is 1 << shift nanoseconds wide; 0 if it was never written
    uint8_t index;    // 0 for the bin that holds the timeline's start
    uint16_t samples; // up to UINT16_MAX
    uint16_t paused;  // the amount for which sampling was paused or delayed; UINT16_MAX is all
    // The most that was seen, plus 1; 0 when not looked at. Only an arena has the heap.
    uint32_t heap_kib, resident_kib;
    struct timeline_stack stacks[TIMELINE_STACKS];
};

// At most one in a file, ahead of its pages.
struct arena_timeline {
    struct arena_record record;
    uint32_t stacks; // in each bin
    uint64_t start_ns;
    struct timeline_bin spare; // live
};

// The Nth of these holds the bins from N * TIMELINE_PAGE_BINS on.
struct arena_timeline_page {
    struct arena_record record;
    uint32_t reserved;
    uint8_t bins[]; // live
};

static inline size_t timeline_bin_size(size_t stacks) {
    return offsetof(struct timeline_bin, stacks) + stacks * sizeof(struct timeline_stack);
}

static inline size_t timeline_page_size(size_t stacks) {
    return sizeof(struct arena_timeline_page) + TIMELINE_PAGE_BINS * timeline_bin_size(stacks);
}

static inline uint64_t timeline_bin_start(uint64_t start_ns, unsigned shift, unsigned index) {
    return ((start_ns >> shift) + index) << shift;
}

static inline double timeline_ns(const struct timeline_bin *bin, uint32_t amount) {
    return (double)amount * (double)(UINT64_C(1) << (bin->shift - TIMELINE_AMOUNT_BITS));
}

static inline uint16_t timeline_check(const struct timeline_bin *bin, size_t stacks) {
    uint64_t sum = 0;
    for (size_t offset = 0; offset < timeline_bin_size(stacks); offset += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const char *)bin + offset, sizeof word);
        sum = (sum ^ (offset ? word : word >> 16)) * UINT64_C(0x9e3779b97f4a7c15);
        sum ^= sum >> 29;
    }
    return (uint16_t)(sum >> 48);
}

// Set the first three fields. `head` has at most TIMELINE_STACKS, and its pages are whole.
struct timeline_cursor {
    const struct arena_timeline *head;
    const struct arena_timeline_page *const *pages;
    size_t page_count;

    // The bin that was found, in which unused stacks are zero. The first and the last may reach
    // beyond the image's life.
    struct timeline_bin bin;
    uint64_t start_ns, end_ns;
    unsigned next;
};

static inline bool timeline_bin_is_whole(const struct timeline_bin *bin, size_t stacks,
                                         unsigned index) {
    return bin->index == index && bin->shift >= TIMELINE_FIRST_SHIFT &&
           bin->shift <= TIMELINE_LAST_SHIFT && bin->check == timeline_check(bin, stacks);
}

// Finds the next bin in time, or returns false. Nothing was seen in the gaps between bins.
static inline bool timeline_next(struct timeline_cursor *at) {
    while (at->head && at->next < TIMELINE_BINS && at->next < at->page_count * TIMELINE_PAGE_BINS) {
        unsigned index = at->next++;
        size_t stacks = at->head->stacks, size = timeline_bin_size(stacks);
        const uint8_t *bins = at->pages[index / TIMELINE_PAGE_BINS]->bins;
        memcpy(&at->bin, bins + index % TIMELINE_PAGE_BINS * size, size);
        if (!timeline_bin_is_whole(&at->bin, stacks, index))
            memcpy(&at->bin, &at->head->spare, size);
        if (!timeline_bin_is_whole(&at->bin, stacks, index))
            continue;
        uint64_t start = timeline_bin_start(at->head->start_ns, at->bin.shift, index);
        uint64_t end = start + (UINT64_C(1) << at->bin.shift);
        if (start < at->end_ns || end < start) // it has become a part of a wider one
            continue;
        at->start_ns = start;
        at->end_ns = end;
        return true;
    }
    return false;
}

#endif
