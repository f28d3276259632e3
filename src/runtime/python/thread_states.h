// Finds a thread's PyThreadState in the interpreters' lists. Asking Python would not be signal
// safe: it may keep the answer in thread-local storage, which the loader allocates on demand.
// The lists change meanwhile, so all is read through the kernel. Signal safe; the watcher has it
// too.
#ifndef NESTPROF_RUNTIME_PYTHON_THREAD_STATES_H
#define NESTPROF_RUNTIME_PYTHON_THREAD_STATES_H

#include "runtime/python/interpreter.h"

enum {
    PYTHON_MOST_STATES = 4
};

// A thread has one for each interpreter that it has entered, the newest first.
struct python_states {
    size_t count;
    uintptr_t addresses[PYTHON_MOST_STATES];
    uintptr_t sole_interpreter; // 0 when there were several
};

// `thread` is a pthread_t.
struct python_states python_states_of(const struct python_interpreter *python, uintptr_t thread);

// Whether what was found earlier is still worth trying.
bool python_states_hold(const struct python_interpreter *python, uintptr_t thread,
                        const struct python_states *states);

#endif
