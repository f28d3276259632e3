// Samples the threads that were there before a recording. None is sent a signal to tell it, which
// would end its wait: each gets a timer on its own CPU clock, and learns of its state at a tick.
#ifndef NESTPROF_RUNTIME_ATTACH_FOUND_THREADS_H
#define NESTPROF_RUNTIME_ATTACH_FOUND_THREADS_H

#include <stdbool.h>

// Both need threads_hold. The first enrols the caller and then the others, with every signal
// blocked; it is false when memory is short. After the second no thread is in a sample.
bool found_threads_start(bool caller_blocks_ticks);
void found_threads_stop(void);

void found_threads_after_fork(void);

#endif
