// The timers' clock: the CPU's counter where the kernel trusts it, else CLOCK_MONOTONIC.
// Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_TIMER_CLOCK_H
#define NESTPROF_RUNTIME_CORE_TIMER_CLOCK_H

#include "cpu.h"

#include <stdint.h>

extern bool timer_clock_is_counter __attribute__((visibility("hidden")));

uint64_t timer_clock_monotonic(void);

static inline uint64_t timer_clock(void) {
    return __builtin_expect(timer_clock_is_counter, 1) ? cpu_counter() : timer_clock_monotonic();
}

// Before an arena's first timer; later calls do nothing. Needs the lock.
void timer_clock_start(void);

// In ticks, once the clock has started.
uint64_t timer_clock_read_cost(void);

// Notes the present tick in the arena, and refines the length of a tick. Needs the lock.
void timer_clock_calibrate(void);

#endif
