// Where a place calls so often that reading the clock would slow the program, only the calls
// during which the kernel's coarse clock ticks are timed, each with the ticks that it spans. A call
// is picked in proportion to its length, so the sum has no bias, and a long call is never missed.
#ifndef NESTPROF_RUNTIME_TIMERS_FREQUENT_CALLS_H
#define NESTPROF_RUNTIME_TIMERS_FREQUENT_CALLS_H

#include "runtime/timers/library_call.h"

enum {
    CALLS_BETWEEN_REVIEWS = 1 << 16 // at most
};

static inline bool call_is_frequent(const struct library_call *call) {
    return call->pace.clock;
}

// Of a frequent call: whether the coarse clock stands where it did at the last review.
static inline bool clock_stood_still(const struct library_call *call) {
    return coarse_stamp(call->pace.clock) == call->pace.stamp;
}

// Before a call begins.
static inline bool call_pace_is_stale(const struct library_call *call) {
    return (call->timer.stored.calls + 1) % CALLS_BETWEEN_REVIEWS == 0 ||
           (call_is_frequent(call) && !clock_stood_still(call));
}

// Decides how the next calls are timed, from the rate of those since the last review.
void call_pace_review(struct library_call *call);

// Ends the open call, which is a frequent one.
void frequent_call_end(struct timer_tree *tree, struct library_call *call);

#endif
