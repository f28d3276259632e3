#include "runtime/timers/setup.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/core/timer_clock.h"

#include <errno.h>

// The CPU clock is slow to read, so a shorter span is taken to have been spent on a CPU.
#define BRIEF_NS (MILLISECOND / 10)

// A recent reading of both of the thread's clocks.
static _Thread_local uint64_t noted_wall_ns, noted_cpu_ns;

struct timer_setup timer_setup_begin(void) {
    struct timer_setup setup = {.saved_errno = errno, .began_ns = timer_clock_monotonic()};
    if (setup.began_ns - noted_wall_ns > BRIEF_NS) {
        noted_cpu_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
        // That reading may have cost the thread its turn.
        noted_wall_ns = setup.began_ns = timer_clock_monotonic();
    }
    setup.mask = lock_enter();
    return setup;
}

static uint64_t cpu_ns_since(uint64_t began_ns) {
    uint64_t span = timer_clock_monotonic() - began_ns;
    if (span <= BRIEF_NS)
        return span;
    uint64_t then = noted_cpu_ns + (began_ns - noted_wall_ns);
    uint64_t now = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    return now <= then ? 0 : now - then < span ? now - then : span;
}

void timer_setup_end(struct timer_setup setup) {
    lock_leave(setup.mask);
    __atomic_fetch_add(&arena->timer_setup_ns, cpu_ns_since(setup.began_ns), __ATOMIC_RELAXED);
    errno = setup.saved_errno;
}
