// Infers the timer that started a worker thread's work: its anchor. Nothing tells us, so:
//
// - A thread made for one job stays under the timer that was open at its creation.
// - A thread that waits for work, as in a pool, follows what is open on its creator now.
// - The creator's own share of the work is no anchor: timers that it opens inside an OpenMP
//   region, or with the name that the worker is beginning.
#ifndef NESTPROF_RUNTIME_TIMERS_ANCHOR_H
#define NESTPROF_RUNTIME_TIMERS_ANCHOR_H

#include "cpu.h"
#include "runtime/core/thread.h"
#include "runtime/timers/tree.h"

// For a thread that the calling thread is about to create.
struct thread_origin origin_here(void);

// For the calling thread; NULL for none. `key` is the timer about to begin, or 0. Signal safe.
struct timer *anchor_find(struct thread *thread, timer_key key);

// Looking at the creator's state slows both threads, so a worker in a tight loop does it only now
// and then. In cycles.
enum {
    ANCHOR_TIGHT_LOOP = 1000,
    ANCHOR_LIFETIME = 50000
};

static inline bool anchor_is_fresh(struct timer_tree *tree, uint64_t now) {
    bool fresh = now - tree->began_at < cpu_ticks_for(ANCHOR_TIGHT_LOOP) &&
                 now - tree->anchored_at < cpu_ticks_for(ANCHOR_LIFETIME);
    if (fresh)
        tree->began_at = now;
    return fresh;
}

// Not signal safe: it asks the program's OpenMP runtime, if there is one.
bool in_parallel_region(void);

#endif
