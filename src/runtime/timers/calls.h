// Begins and ends timers on the calling thread, whatever the program does. Inline code covers the
// common case, where the timer is the one that was guessed. Everything here leaves errno alone.
#ifndef NESTPROF_RUNTIME_TIMERS_CALLS_H
#define NESTPROF_RUNTIME_TIMERS_CALLS_H

#include "runtime/timers/anchor.h"
#include "runtime/timers/clock.h"
#include "runtime/timers/lifecycle.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

// The caller's stack pointer, when used in an exported function.
#define CALLER_STACK ((uintptr_t)__builtin_dwarf_cfa())

void timer_begin_slowly(timer_key key, uintptr_t opener);
void timer_end_slowly(timer_key key, uint64_t now);

// The timer that began at this point last time, or NULL.
static inline struct timer *timer_guess(const struct timer_tree *tree) {
    return LIKELY(tree->open) ? *tree->guess : NULL;
}

// Begins a guess that proved right.
static inline void timer_begin_guess(struct timer_tree *tree, struct timer *timer,
                                     uintptr_t opener) {
    if (LIKELY(timer_clock_is_counter)) {
        uint64_t now = cpu_counter();
        if (LIKELY(opener <= tree->open->opener) ||
            (timer_is_base(tree->open) && anchor_is_fresh(tree, now))) {
            timer_open(tree, timer, opener, now);
            return;
        }
    }
    timer_begin_slowly(timer->key, opener);
}

static inline void timer_begin(timer_key key, uintptr_t opener) {
    struct timer_tree *tree = this_tree;
    struct timer *guess = timer_guess(tree);
    if (LIKELY(guess && guess->key == key))
        timer_begin_guess(tree, guess, opener);
    else
        timer_begin_slowly(key, opener);
}

void timer_end_by_any_clock(timer_key key);

static inline void timer_end_at(timer_key key, uint64_t now) {
    struct timer_tree *tree = this_tree;
    struct timer *open = tree->open;
    if (LIKELY(open && open->key == key))
        timer_close(tree, open, now);
    else
        timer_end_slowly(key, now);
}

// Both branches end in a jump, which spares the common one a stack frame.
static inline void timer_end(timer_key key) {
    if (LIKELY(timer_clock_is_counter && this_tree->open))
        timer_end_at(key, cpu_counter());
    else
        timer_end_by_any_clock(key);
}

// The open timer, or with none open the base under the right anchor. `key` is as for anchor_find.
struct timer *timer_parent_for(struct timer_tree *tree, timer_key key);

// Ends `timer`, which must be open, and first those still open inside it.
void timer_end_through(struct timer_tree *tree, struct timer *timer, uint64_t now);

void timer_pop_stage(void);

// Adds to the open timer's flops if `counter` is 0, else to the counter with that name.
void timer_add(uint32_t counter, double amount);

// Ends every open timer of the calling thread, as it or the process ends.
void timer_end_all(struct timer_tree *tree);

#endif
