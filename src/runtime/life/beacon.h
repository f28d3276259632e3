// Tells the watcher, which reads this process from outside, where the state of the recording is.
// An ELF note leads to it, so the process does nothing to be found. The watcher reads struct thread
// and struct timer as they are, and so trusts only a runtime of its own build.
#ifndef NESTPROF_RUNTIME_LIFE_BEACON_H
#define NESTPROF_RUNTIME_LIFE_BEACON_H

#include "runtime/core/thread.h"

struct beacon {
    char version[16];
    uint64_t thread_size;
    struct arena_header *const *arena;
    struct thread *const *threads;
    const uintptr_t *coroutine_return;
    const struct python_interpreter *_Atomic *python;
};

#endif
