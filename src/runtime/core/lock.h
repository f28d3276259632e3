// The one lock over the runtime's shared state. Its holder has every signal blocked and waits for
// nothing else, so a signal handler may take it. It is not recursive.
#ifndef NESTPROF_RUNTIME_CORE_LOCK_H
#define NESTPROF_RUNTIME_CORE_LOCK_H

#include "runtime/core/kernel.h"

// For callers that have every signal blocked already.
void lock_acquire(void);
void lock_release(void);

// For the others: pass what the first returns to the second.
signal_bits lock_enter(void);
void lock_leave(signal_bits mask);

// In a handler: whether its signal had to wait for lock_leave.
bool lock_held_signal_back(void);

// In a forked child, where the holder may not exist.
void lock_after_fork(void);

#endif
