// The kernel's coarse clock, which moves in steps of 1 to 10 ms. Asking for it costs nearly as much
// as the exact time, but whether it has moved can be seen in the page that the vDSO reads it from.
#ifndef NESTPROF_RUNTIME_TIMERS_COARSE_CLOCK_H
#define NESTPROF_RUNTIME_TIMERS_COARSE_CLOCK_H

#include <stdint.h>

struct coarse_words {
    uint64_t seconds, ns;
};

uint64_t coarse_clock_ns(void);

// Where the kernel keeps it, as checked against the clock in this very call; else NULL.
const volatile struct coarse_words *coarse_clock_words(void);

// Changes with every step.
static inline uint64_t coarse_stamp(const volatile struct coarse_words *words) {
    return words->seconds + words->ns;
}

#endif
