// The common case of a begin and an end, for the runtime's functions and for adapters alike. It is
// all inline, because a call between libraries costs as much as the rest.
#ifndef NESTPROF_RUNTIME_API_FAST_PATH_H
#define NESTPROF_RUNTIME_API_FAST_PATH_H

#include "runtime/timers/anchor.h"
#include "runtime/timers/frequent_calls.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

// The timer that began at this point last time, or NULL.
static inline struct timer *timer_guess(const struct timer_tree *tree) {
    return LIKELY(tree->open) ? *tree->guess : NULL;
}

// The open timer's child with this key, which is the guess from now on; NULL if it is new.
static inline struct timer *timer_look_up(struct timer_tree *tree, timer_key key) {
    struct timer *timer = tree->open ? *timer_slot(tree, tree->open, key) : NULL;
    if (timer)
        *tree->guess = timer;
    return timer;
}

// Begins a child of the open timer, unless that needs a closer look. `in_place` is whether the
// stack shows it to belong there.
static inline bool timer_try_begin(struct timer_tree *tree, struct timer *timer, uintptr_t opener,
                                   bool in_place) {
    if (!LIKELY(tree->clock_is_counter))
        return false;
    uint64_t now = cpu_counter();
    if (!LIKELY(in_place) && !(timer_is_base(tree->open) && anchor_is_fresh(tree, now)))
        return false;
    timer_open(tree, timer, opener, now);
    return true;
}

// Ends the open timer, unless the clock is one that only the runtime can read.
static inline bool timer_try_end(struct timer_tree *tree, struct timer *open) {
    if (!LIKELY(tree->clock_is_counter))
        return false;
    timer_close(tree, open, cpu_counter());
    return true;
}

#pragma GCC visibility push(default)
// The other cases of the two functions below.
struct library_call *nestprof_private_call_begin(timer_key key, uintptr_t opener, const char *name);
void nestprof_private_call_end(struct library_call *call);
void nestprof_private_call_review(struct library_call *call);

// Something went uncounted for lack of memory.
void nestprof_private_no_room(void);

// For logs whose intervals may cross, which a tree can hold only in pieces: the timer that the
// calling thread has just begun continues a call that is already counted.
void nestprof_private_continue_call(void);

// For an end that is learnt of late. `when` is a reading of the first, on any thread; it is 0 for a
// thread that is not recorded. The last is nestprof_private_continue_call from that moment on.
uint64_t nestprof_private_clock(void);
void nestprof_private_leave_at(uint32_t name, uint64_t when);
void nestprof_private_continue_from(uint32_t name, uint64_t when);

// Neither adds a name. They return 0 and NULL for an unknown one.
uint32_t nestprof_private_name_find(const char *text);
const char *nestprof_private_name_text(uint32_t name);
#pragma GCC visibility pop

// Begins a child of the open timer without reading the clock, if it is called often enough.
static inline bool library_call_try_frequent(struct timer_tree *tree, struct library_call *call,
                                             uintptr_t opener) {
    if (!LIKELY(tree->open->opener))
        return false;
    if (!LIKELY(!call_pace_is_stale(call)))
        nestprof_private_call_review(call);
    if (call_is_frequent(call))
        timer_open(tree, &call->timer, opener, call->pace.tick);
    return call_is_frequent(call);
}

// NULL for a call that is not recorded. `opener` is the stack pointer of its caller.
static inline struct library_call *library_call_begin(timer_key key, uintptr_t opener,
                                                      const char *name) {
    struct timer_tree *tree = this_tree;
    struct timer *timer = timer_guess(tree);
    if (!LIKELY(timer && timer->key == key))
        timer = timer_look_up(tree, key);
    if (LIKELY(timer) && (library_call_try_frequent(tree, (struct library_call *)timer, opener) ||
                          timer_try_begin(tree, timer, opener, tree->open->opener != 0)))
        return (struct library_call *)timer;
    // A call inside a call is common too: MPICH's Fortran goes through its C functions.
    if (tree->open && timer_is_library_call(tree->open) &&
        library_call_encloses(tree->open, opener))
        return NULL;
    return nestprof_private_call_begin(key, opener, name);
}

// The commonest case of that, which calls nothing and so needs no registers saved; else NULL.
static inline struct library_call *library_call_begin_again(timer_key key, uintptr_t opener) {
    struct timer_tree *tree = this_tree;
    struct library_call *call = (struct library_call *)timer_guess(tree);
    if (!LIKELY(call && call->timer.key == key && call_is_frequent(call) &&
                !call_pace_is_stale(call) && tree->open->opener))
        return NULL;
    timer_open(tree, &call->timer, opener, call->pace.tick);
    return call;
}

static inline void library_call_end(struct library_call *call) {
    struct timer_tree *tree = this_tree;
    bool is_open = LIKELY(tree->open == &call->timer);
    if (is_open && call_is_frequent(call) && LIKELY(clock_stood_still(call)))
        timer_close(tree, &call->timer, call->pace.tick);
    else if (!is_open || call_is_frequent(call) || !timer_try_end(tree, &call->timer))
        nestprof_private_call_end(call);
}

#endif
