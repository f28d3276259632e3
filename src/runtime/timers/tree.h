// One thread's tree of timers, and the steps that every begin and end comes down to.
// Only the owner writes; other threads and the signal handler read `open` and follow `up`.
#ifndef NESTPROF_RUNTIME_TIMERS_TREE_H
#define NESTPROF_RUNTIME_TIMERS_TREE_H

#include "layout/timers.h"
#include "runtime/core/arena.h"

// What tells a timer from its siblings: its kind over the id of its name.
typedef uint64_t timer_key;

static inline timer_key timer_key_of(enum arena_timer_kind kind, uint32_t name) {
    return (timer_key)kind << 32 | name;
}

// Lives in the arena, and is never moved or freed.
struct timer {
    struct arena_timer stored;
    timer_key key;
    struct timer *up; // for a base, its anchor on another thread, or NULL
    // Guesses at the next timer to begin: the first inside this one, and the one after it.
    struct timer *first, *next;
    // The stack pointer at its begin. 0 sends every begin inside it down the slow path.
    uintptr_t opener;
    const char *text;
    uint64_t left_at; // when a child last began from above
    arena_ref ref;
    uint16_t depth;
    bool in_parallel_region : 1; // of OpenMP
    bool begun_by_name : 1;      // so perhaps by a wrapper, which returns with it open
    bool outlives_function : 1;  // seen to be ended properly after its function was left
};

// Marks the key of a library call, which has another form: see library_call.h.
#define KEY_LIBRARY_CALL (UINT64_C(1) << 62)

static inline bool timer_is_library_call(const struct timer *timer) {
    return timer->key & KEY_LIBRARY_CALL;
}

// 0 for a library call.
static inline uint32_t timer_name_id(const struct timer *timer) {
    return timer_is_library_call(timer) ? 0 : (uint32_t)timer->key;
}

static inline bool timer_is_base(const struct timer *timer) {
    return timer->stored.kind == ARENA_TIMER_BASE;
}

enum {
    STAGE_LEVELS = 64 // deeper stages share the last
};

// In pages that a forked child finds zeroed.
struct timer_tree {
    struct timer *open;   // the innermost, or a base; NULL before the thread's first call
    struct timer **guess; // where the guess at the next timer is kept
    struct thread *thread;
    arena_ref record;      // of the thread whose timers these are
    bool clock_is_counter; // here too, since adapters cannot see the runtime's variables

    struct timer **slots; // by parent and key; at most half full
    size_t capacity, count;

    uint64_t hidden_depth;    // calls open inside an overflow timer
    struct timer last_resort; // an overflow timer for when the arena has no room at all
    struct timer spare_base;  // likewise
    // By the number of stages around them: those closed by another end, whose pop is yet to come.
    uint32_t pops_owed[STAGE_LEVELS];
    uint64_t anchored_at, began_at; // see anchor.h
    struct lateness *lateness;      // of the thread that started MPI; else NULL
    // Set from outside once its recording has ended: counts the trees that point into that arena.
    _Atomic unsigned *_Atomic retired;
};

// Never NULL, but no_tree, with nothing `open`, until the thread has timers. Exported for adapters.
extern _Thread_local struct timer_tree *this_tree __asm__("nestprof_private_tree")
    __attribute__((visibility("default")));
extern struct timer_tree no_tree;

#define UNORDERED_SET(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELAXED)

static inline void timer_open(struct timer_tree *tree, struct timer *timer, uintptr_t opener,
                              uint64_t now) {
    timer->opener = opener;
    UNORDERED_SET(timer->stored.started, now);
    UNORDERED_SET(timer->stored.calls, timer->stored.calls + 1);
    UNORDERED_SET(timer->stored.time, timer->stored.time - 2 * now + 1);
    tree->guess = &timer->first;
    LIVE_SET(tree->open, timer);
}

static inline void timer_close(struct timer_tree *tree, struct timer *timer, uint64_t now) {
    UNORDERED_SET(timer->stored.time, timer->stored.time + 2 * now - 1);
    int64_t length = (int64_t)(now - timer->stored.started);
    if (length > (int64_t)timer->stored.longest)
        UNORDERED_SET(timer->stored.longest, (uint64_t)length);
    tree->guess = &timer->next;
    LIVE_SET(tree->open, timer->up);
}

// Added to a key for the child that is begun from above; see ARENA_TIMER_FROM_ABOVE.
#define KEY_FROM_ABOVE (UINT64_C(1) << 63)

static inline struct timer **timer_slot(const struct timer_tree *tree, const struct timer *parent,
                                        timer_key key) {
    size_t slot = ((uintptr_t)parent * 31 + key) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (bool from_above = key & KEY_FROM_ABOVE;; slot++) {
        struct timer **found = &tree->slots[slot & (tree->capacity - 1)], *timer = *found;
        if (!timer || (timer->key == (key & ~KEY_FROM_ABOVE) && timer->up == parent &&
                       (timer->stored.flags & ARENA_TIMER_FROM_ABOVE) == from_above))
            return found;
    }
}

// These take the lock, and return NULL past a limit or without room.
struct timer *timer_add_child(struct timer_tree *tree, struct timer *parent, timer_key key);
struct timer *timer_add_library_call(struct timer_tree *tree, struct timer *parent, timer_key key,
                                     uint32_t name);
bool timer_tree_reset(struct timer_tree *tree); // to no timers at all

static inline struct timer *timer_child(struct timer_tree *tree, struct timer *parent,
                                        timer_key key) {
    return *timer_slot(tree, parent, key) ?: timer_add_child(tree, parent, key);
}

void timer_tree_free(struct timer_tree *tree);
void timer_limits_after_fork(void);

#endif
