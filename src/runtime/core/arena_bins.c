#include "runtime/core/arena_bins.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"

static void *record_at(void *unused, arena_ref ref) {
    (void)unused;
    return arena_at(ref);
}

static arena_ref append(void *unused, enum arena_kind kind, const void *fields, size_t given,
                        size_t size) {
    (void)unused;
    lock_acquire();
    struct arena_record *record = arena_reserve(kind, size);
    arena_ref ref = 0;
    if (record) {
        memcpy(record + 1, (const struct arena_record *)fields + 1, given - sizeof *record);
        ref = arena_publish(record);
    }
    lock_release();
    return ref;
}

struct bins arena_bins(void) {
    static const struct bins_home home = {.at = record_at, .append = append};
    return (struct bins){.home = &home, .stacks = TIMELINE_STACKS, .start_ns = arena->start_ns};
}
