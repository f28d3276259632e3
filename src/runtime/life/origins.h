// Records the call that created a thread, so that the thread's work can be shown under it.
#ifndef NESTPROF_RUNTIME_LIFE_ORIGINS_H
#define NESTPROF_RUNTIME_LIFE_ORIGINS_H

#include "runtime/core/thread.h"

// The creator leaves its stack in the new thread's state, before that thread starts.
void origin_walk(struct thread *created);

// The new thread stores it, once it has a record. Needs every signal blocked.
void origin_store(struct thread *thread);

#endif
