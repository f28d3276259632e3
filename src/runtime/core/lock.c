#include "runtime/core/lock.h"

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

static _Atomic uint32_t state;
static _Thread_local volatile bool leaving;

static bool take_if_free(void) {
    uint32_t found = atomic_load_explicit(&state, memory_order_relaxed);
    return found == FREE && atomic_compare_exchange_strong(&state, &found, HELD);
}

void lock_acquire(void) {
    for (unsigned spins = 0; spins < SPINS_BEFORE_SLEEP; spins++)
        if (take_if_free())
            return;
    // Waiters that polled would keep a preempted holder off its core, the longer the more they are.
    int saved_errno = errno;
    while (atomic_exchange(&state, AWAITED) != FREE)
        syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, AWAITED, NULL, NULL, 0);
    errno = saved_errno;
}

void lock_release(void) {
    if (atomic_exchange(&state, FREE) == AWAITED)
        syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

signal_bits lock_enter(void) {
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    lock_acquire();
    return mask;
}

void lock_leave(signal_bits mask) {
    lock_release();
    leaving = true;
    kernel_mask(SIG_SETMASK, mask);
    leaving = false;
}

bool lock_held_signal_back(void) {
    return leaving;
}

void lock_after_fork(void) {
    state = FREE;
}
