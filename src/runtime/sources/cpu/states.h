// Tells what the kernel did for a thread at the stack of a sample.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_STATES_H
#define NESTPROF_RUNTIME_SOURCES_CPU_STATES_H

#include "runtime/sources/cpu/clocks.h"

// Adds shares to the tally that has just been given `weight_ns`. `dropped_ns` is the time whose
// ticks perf_event dropped in the kernel. Needs every signal blocked, and not the lock.
void states_record(const struct thread *thread, const ucontext_t *context,
                   const struct interval *interval, uint64_t weight_ns, uint64_t dropped_ns);

#endif
