// Keeps each thread's exact totals in its record: lifetime, CPU time, system time, the wait for a
// core, page faults and processors. Everything here is signal safe, and may change errno.
// `counting` is false for time that has no weight, as in a pause.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_CLOCKS_H
#define NESTPROF_RUNTIME_SOURCES_CPU_CLOCKS_H

#include "runtime/core/thread.h"

// What a thread did since its clocks were last read.
struct interval {
    uint64_t used[ARENA_FIGURES]; // without ARENA_QUEUE_NS
    struct switches switches;     // without sleeps, all its time off the CPU was a wait for a core
};

// On the thread itself, in a turn of the sampler that has found its tally. Needs no lock.
struct interval clocks_tick(struct thread *thread);

// The rest need the lock. The first three are called on the thread itself.
void clocks_begin(struct thread *thread, bool counting);
void clocks_end(struct thread *thread, bool counting);
void clocks_refresh(struct thread *thread); // what is too slow to read at every sample
void clocks_settle_all(bool counting);
void clocks_close(bool counting); // every thread ends with the image
void clocks_reopen(void);

#endif
