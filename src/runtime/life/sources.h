// Takes every source of measurements through the life of the process and its threads. All is signal
// safe, and nothing may be called with the lock held.
#ifndef NESTPROF_RUNTIME_LIFE_SOURCES_H
#define NESTPROF_RUNTIME_LIFE_SOURCES_H

#include "runtime/core/thread.h"

// These need every signal blocked.
void sources_start(void); // for a new arena, before its first thread begins
// On the thread itself. `entered_ns` is the sampler_clock at which the runtime began to set it up;
// any value for the first thread.
void sources_begin_thread(struct thread *thread, uint64_t entered_ns);
void sources_end_thread(struct thread *thread);
void sources_close(void);  // the arena gets all that is owed to it, and then no more
void sources_reopen(void); // the end did not come

// For good: from then on no source sends a signal or makes a system call.
void sources_stop(void);

#endif
