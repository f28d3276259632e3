// Gives a thread its tree of timers when it first needs one, and follows threads and forks.
#ifndef NESTPROF_RUNTIME_LIFE_TIMERS_H
#define NESTPROF_RUNTIME_LIFE_TIMERS_H

#include "runtime/timers/tree.h"

// Whether this process is recorded. Starts the runtime if a constructor has called before ours.
bool timers_are_recorded(void);

// NULL when the thread is not recorded.
struct timer_tree *timer_tree_here(void);

// Whether the calling thread is inside a timer that this process began. Signal safe.
bool timers_are_open(void);

// Takes every thread's tree away, as a recording ends in a process that goes on. A thread lets go
// of its own at its next timer, or its end: until then it counts in `users`, and may read the
// arena. Needs threads_hold.
void timers_retire(_Atomic unsigned *users);

// For the calling thread. None of these may be called with the lock held.
void timers_end_thread(void);
void timers_end_process(void);
void timers_withdraw(void); // no thread's timers make a system call after this
void timers_before_fork(void);
void timers_after_fork(void); // in the child, once its arena is ready

#endif
