// Brackets the work for a new name, path or note. It takes the lock, keeps errno, and adds what the
// work cost to the arena, since that can be a hundred times the cost of a call. Signal safe.
#ifndef NESTPROF_RUNTIME_TIMERS_SETUP_H
#define NESTPROF_RUNTIME_TIMERS_SETUP_H

#include "runtime/core/kernel.h"

struct timer_setup {
    uint64_t began_ns;
    signal_bits mask;
    int saved_errno;
};

struct timer_setup timer_setup_begin(void);
void timer_setup_end(struct timer_setup setup);

#endif
