#include "runtime/core/mutex.h"

#include "runtime/core/kernel.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>

enum {
    SPINS_BEFORE_SLEEP = 4000
};

enum {
    FREE,
    HELD,
    AWAITED // held, and a thread may be asleep on it
};

bool mutex_try_acquire(struct mutex *mutex) {
    uint32_t found = atomic_load_explicit(&mutex->state, memory_order_relaxed);
    return found == FREE && atomic_compare_exchange_strong(&mutex->state, &found, HELD);
}

void mutex_acquire(struct mutex *mutex) {
    for (unsigned spins = 0; spins < SPINS_BEFORE_SLEEP; spins++)
        if (mutex_try_acquire(mutex))
            return;
    // Waiters that polled would keep a preempted holder off its core, the longer the more they are.
    int saved_errno = errno;
    while (atomic_exchange(&mutex->state, AWAITED) != FREE)
        syscall(SYS_futex, &mutex->state, FUTEX_WAIT_PRIVATE, AWAITED, NULL, NULL, 0);
    errno = saved_errno;
}

void mutex_release(struct mutex *mutex) {
    if (atomic_exchange(&mutex->state, FREE) == AWAITED)
        syscall(SYS_futex, &mutex->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
