/* Spends a known amount of CPU time, for programs whose profile has a known answer. C and C++. */
#ifndef NESTPROF_TESTS_BURN_H
#define NESTPROF_TESTS_BURN_H

#include <time.h>

/* The CPU seconds that the calling thread has used. */
static inline double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Uses at least `seconds` of this thread's CPU time and yields the seconds that it measured.
 * A macro, so that the time is the caller's own even when inlined frames are shown. The clock is
 * a system call, so it is read only a few times a millisecond. */
#define burn(seconds)                                                                              \
    __extension__({                                                                                \
        const double burn_wanted = (seconds);                                                      \
        const double burn_start = thread_seconds();                                                \
        double burn_used = 0;                                                                      \
        unsigned long burn_state = 1;                                                              \
        while (burn_used < burn_wanted) {                                                          \
            for (int burn_step = 0; burn_step < 200000; burn_step++) {                             \
                burn_state = burn_state * 6364136223846793005UL + 1;                               \
                __asm__ volatile("" : "+r"(burn_state));                                           \
            }                                                                                      \
            burn_used = thread_seconds() - burn_start;                                             \
        }                                                                                          \
        burn_used;                                                                                 \
    })

#endif
