// A lock that a signal handler may take, if every holder has all signals blocked. It is not
// recursive, keeps errno, and is free when zero.
#ifndef NESTPROF_RUNTIME_CORE_MUTEX_H
#define NESTPROF_RUNTIME_CORE_MUTEX_H

#include <stdbool.h>
#include <stdint.h>

struct mutex {
    _Atomic uint32_t state;
};

bool mutex_try_acquire(struct mutex *mutex);
void mutex_acquire(struct mutex *mutex);
void mutex_release(struct mutex *mutex);

#endif
