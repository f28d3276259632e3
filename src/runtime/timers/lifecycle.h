// Gives a thread its tree of timers when it first needs one, and follows threads and forks.
#ifndef NESTPROF_RUNTIME_TIMERS_LIFECYCLE_H
#define NESTPROF_RUNTIME_TIMERS_LIFECYCLE_H

#include "runtime/timers/tree.h"

// Never NULL, but with nothing `open` until timer_tree_here has succeeded. Exported for the shims.
extern _Thread_local struct timer_tree *this_tree __asm__("nestprof_private_tree")
    __attribute__((visibility("default")));

// Whether this process is recorded. Starts the runtime if a constructor has called before ours.
bool timers_are_recorded(void);

// NULL when the thread is not recorded.
struct timer_tree *timer_tree_here(void);

// With no timer open: puts what begins next under `anchor`, which may be NULL.
void timer_tree_use_base(struct timer_tree *tree, struct timer *anchor);

// The timers that a sample of the calling thread falls under, or 0. Signal safe.
arena_ref timers_path_of_sample(struct thread *thread);

// Whether the calling thread is inside a timer that this process began. Signal safe.
bool timers_are_open(void);

// For the calling thread. None of these may be called with the lock held.
void timers_end_thread(void);
void timers_end_process(void);
void timers_withdraw(void); // no thread's timers make a system call after this
void timers_before_fork(void);
void timers_after_fork(void); // in the child, once its arena is ready

#endif
