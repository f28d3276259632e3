// Samples on the events of `run --event`: each overflow of a counter gives its events to the stack
// that it interrupted. Everything here is signal safe, acts on the calling thread, and may change
// errno. Nothing may be called with the lock held.
#ifndef NESTPROF_RUNTIME_SOURCES_EVENTS_EVENTS_H
#define NESTPROF_RUNTIME_SOURCES_EVENTS_EVENTS_H

#include "runtime/core/thread.h"

// At the start of the handler, for any signal of ours, since the kernel drops one that meets
// another. Returns the CPU time that it took, in nanoseconds.
uint64_t events_take_samples(const ucontext_t *context);
// At its end. What has overflowed meanwhile was our doing, and not that of the interrupted code.
void events_disown_samples(void);

// While no signal may reach the thread. Nothing is counted meanwhile.
void events_suspend_thread(void);
void events_continue_thread(void);

#endif
