// Where a place calls so often that reading the clock would slow the program, only the calls
// during which the kernel's coarse clock ticks are timed, each with the ticks that it spans. A call
// is picked in proportion to its length, so the sum has no bias, and a long call is never missed.
#ifndef NESTPROF_RUNTIME_TIMERS_FREQUENT_CALLS_H
#define NESTPROF_RUNTIME_TIMERS_FREQUENT_CALLS_H

#include "runtime/timers/library_call.h"

#include <time.h>

enum {
    CALLS_BETWEEN_REVIEWS = 1 << 16 // while every call is timed
};

// Nanoseconds, in steps of 1 to 10 ms. It is read from memory, without a system call.
static inline uint64_t coarse_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// Before a call begins.
static inline bool call_pace_is_stale(const struct library_call *call) {
    return call->pace.is_frequent ? coarse_clock() != call->pace.coarse_ns
                                  : (call->timer.stored.calls + 1) % CALLS_BETWEEN_REVIEWS == 0;
}

// Decides how the next calls are timed, from the rate of those since the last review.
void call_pace_review(struct library_call *call);

// Ends the open call, which is a frequent one.
void frequent_call_end(struct timer_tree *tree, struct library_call *call);

#endif
