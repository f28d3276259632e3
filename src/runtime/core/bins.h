// Writes the time axis of layout/timeline.h, for the runtime and for the watcher. It is signal
// safe, and has no lock. Moments are on CLOCK_MONOTONIC. What there is no room for is dropped.
#ifndef NESTPROF_RUNTIME_CORE_BINS_H
#define NESTPROF_RUNTIME_CORE_BINS_H

#include "layout/timeline.h"

// The file that holds the records. A pointer from `at` need only last until the next `append`.
struct bins_home {
    void *(*at)(void *file, arena_ref ref);
    // A record of `size` bytes, zero past the `given` ones of `fields`. 0 when there is no room.
    arena_ref (*append)(void *file, enum arena_kind kind, const void *fields, size_t given,
                        size_t size);
    void (*changed)(void *file, const void *bytes, size_t size); // may be NULL
};

// Set the fields up to the gap, and leave the rest zero. The first use appends the records.
struct bins {
    const struct bins_home *home;
    void *file;
    uint32_t stacks; // from TIMELINE_WAIT_STACKS to TIMELINE_STACKS
    uint64_t start_ns;
    arena_ref first_thread; // may be set later

    arena_ref head, pages[TIMELINE_PAGES];
    unsigned page_count, doublings;
    uint64_t random;
};

struct bins_stretch {
    uint64_t from_ns, until_ns;
};

// Spreads `ns` at a timeline_place evenly over the stretch. The samples count at its end.
void bins_add(struct bins *bins, struct bins_stretch stretch, uint32_t place, uint64_t ns,
              unsigned samples);
void bins_add_pause(struct bins *bins, struct bins_stretch stretch);

#define BINS_NOT_SEEN UINT64_MAX
void bins_note_memory(struct bins *bins, uint64_t now_ns, uint64_t heap_bytes,
                      uint64_t resident_bytes);

static inline uint64_t bins_width_ns(const struct bins *bins) {
    return UINT64_C(1) << (TIMELINE_FIRST_SHIFT + bins->doublings);
}

#endif
