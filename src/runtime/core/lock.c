#include "runtime/core/lock.h"

#include "runtime/core/mutex.h"

static struct mutex mutex;
static _Thread_local volatile bool leaving;

void lock_acquire(void) {
    mutex_acquire(&mutex);
}

void lock_release(void) {
    mutex_release(&mutex);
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
    mutex = (struct mutex){0};
}
