// Takes samples, and accounts for every nanosecond of each thread's clock: a sample weighs the
// time since the one before, and what no sample can stand for is stored as unplaced.
// Everything here is signal safe. Nothing here may be called with the lock held.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_SAMPLER_H
#define NESTPROF_RUNTIME_SOURCES_CPU_SAMPLER_H

#include "runtime/core/thread.h"

// Needs every signal blocked, unlike the rest.
void sampler_take_sample(const ucontext_t *context);

// The calling thread's clock by which samples are weighed.
uint64_t sampler_clock(void);

// For the whole process. Time while paused has no weight.
void sampler_set_paused(bool paused);

// For the calling thread, while ticks must not reach it. Its time meanwhile is unsampled.
void sampler_suspend_thread(void);
void sampler_continue_thread(void);
// The calling thread missed a tick, so its time since the last sample is unsampled.
void sampler_skip_tick(void);
// It has just spent this long on another source's sample, which its next tick must not weigh.
void sampler_disown(uint64_t ns);

#endif
