#include "runtime/lock.h"

#include <stdatomic.h>

enum {
    SPINS_BEFORE_SLEEP = 4000,
    SLEEP_NS = 20000
};

static atomic_bool held;

void lock_acquire(void) {
    for (unsigned spins = 0; atomic_load_explicit(&held, memory_order_relaxed) ||
                             atomic_exchange_explicit(&held, true, memory_order_acquire);
         spins++) {
        // Sleeping, unlike yielding, also lets a holder of lower priority run.
        if (spins >= SPINS_BEFORE_SLEEP)
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
    }
}

void lock_release(void) {
    atomic_store_explicit(&held, false, memory_order_release);
}

signal_bits lock_enter(void) {
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    lock_acquire();
    return mask;
}

void lock_leave(signal_bits mask) {
    lock_release();
    kernel_mask(SIG_SETMASK, mask);
}

void lock_after_fork(void) {
    lock_release();
}
