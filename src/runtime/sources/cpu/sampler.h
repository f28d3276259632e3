// Takes samples, and accounts for every nanosecond of each thread's clock: a sample weighs the
// time since the one before, and what no sample can stand for is stored as unplaced.
// Everything here is signal safe. Nothing here may be called with the lock held.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_SAMPLER_H
#define NESTPROF_RUNTIME_SOURCES_CPU_SAMPLER_H

#include "runtime/core/thread.h"

// These need every signal blocked.

// For a new arena, before its first thread begins.
void sampler_start(void);
// `entered_ns` is the sampler_clock at which the runtime began to set the thread up; any value
// for the first thread.
void sampler_begin_thread(struct thread *thread, uint64_t entered_ns);
void sampler_end_thread(struct thread *thread);
void sampler_take_sample(const ucontext_t *context);
// Accounts for all time so far, and takes no more samples unless reopened.
void sampler_close(void);
void sampler_reopen(void);

// These do not.

// The calling thread's clock by which samples are weighed.
uint64_t sampler_clock(void);

// No thread gets another tick.
void sampler_stop_ticks(void);

// For the whole process. Time while paused has no weight.
void sampler_set_paused(bool paused);

// For the calling thread, while ticks must not reach it. Its time meanwhile is unsampled.
void sampler_suspend_thread(void);
void sampler_continue_thread(void);
// The calling thread missed a tick, so its time since the last sample is unsampled.
void sampler_skip_tick(void);

#endif
