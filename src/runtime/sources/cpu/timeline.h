// Puts the sampler's time, its pauses and the memory on the arena's time axis. Everything here is
// signal safe, needs every signal blocked but not the lock, and may change errno.
#ifndef NESTPROF_RUNTIME_SOURCES_CPU_TIMELINE_H
#define NESTPROF_RUNTIME_SOURCES_CPU_TIMELINE_H

#include "runtime/core/thread.h"

// In a turn that has found its tally: first each share that is of that turn, and then the sample.
// `stackless_ns` is the CPU time that the sample cannot stand for.
void timeline_add_share(struct thread *thread, enum arena_state state, uint64_t ns);
void timeline_add_sample(struct thread *thread, uint64_t weight_ns, uint64_t stackless_ns);

void timeline_note_change_of_pause(void); // once settings.paused has changed
void timeline_note_idle_tick(void);       // of a pause or a delay, which may end in a kill

#endif
