// Begins and ends timers in the calling thread's tree, whatever the program does; api/fast_path.h
// has the common case. Everything here leaves errno alone.
#ifndef NESTPROF_RUNTIME_TIMERS_CALLS_H
#define NESTPROF_RUNTIME_TIMERS_CALLS_H

#include "runtime/core/timer_clock.h"
#include "runtime/timers/anchor.h"

// The caller's stack pointer, when used in an exported function.
#define CALLER_STACK ((uintptr_t)__builtin_dwarf_cfa())

void timer_begin_in(struct timer_tree *tree, timer_key key, uintptr_t opener);
void timer_end_in(struct timer_tree *tree, timer_key key, uint64_t now);

// With no timer open: puts what begins next under `anchor`, which may be NULL.
void timer_tree_use_base(struct timer_tree *tree, struct timer *anchor);

// The timers that a sample of the calling thread falls under, or 0. Signal safe.
arena_ref timers_path_of_sample(struct thread *thread);

// The open timer, or with none open the base under the right anchor. `key` is as for anchor_find.
struct timer *timer_parent_for(struct timer_tree *tree, timer_key key);

// Ends `timer`, which must be open, and first those still open inside it.
void timer_end_through(struct timer_tree *tree, struct timer *timer, uint64_t now);

void timer_pop_stage(struct timer_tree *tree);

// Adds to the open timer's flops if `counter` is 0, else to the counter with that name.
void timer_add(struct timer_tree *tree, uint32_t counter, double amount);

// Ends every open timer of the calling thread, as it or the process ends.
void timer_end_all(struct timer_tree *tree);

#endif
