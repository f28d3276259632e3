// Where a thread came from, which is how its work finds the timer that started it.
#ifndef NESTPROF_RUNTIME_TIMERS_ORIGIN_H
#define NESTPROF_RUNTIME_TIMERS_ORIGIN_H

#include <stdbool.h>
#include <stdint.h>

// Zero for a thread without a creator.
struct thread_origin {
    struct thread *creator;
    uint32_t creator_order; // tells the creator from a later thread with the same state
    struct timer *timer;    // open on the creator at the time, or NULL
    uint64_t timer_started; // tells that call from later ones
    bool pooled;            // known to wait for work
};

// For a thread that the calling thread is about to create.
struct thread_origin origin_here(void);

#endif
