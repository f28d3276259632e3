// Gives threads the names that Python's `threading` has for them, by reading its Thread objects.
// A name is read as the thread begins and ends, and when the recording closes.
#ifndef NESTPROF_RUNTIME_PYTHON_THREAD_NAMES_H
#define NESTPROF_RUNTIME_PYTHON_THREAD_NAMES_H

#include "runtime/core/thread.h"

// The Thread whose `start` is creating a thread on the calling one, or 0.
uintptr_t python_starting_thread(void);

// Records the thread's present name, if it is new and certain. Signal safe; needs the lock.
void python_update_thread_name(struct thread *thread);

#endif
