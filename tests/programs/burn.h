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

static inline double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Estimates the CPU time used since `*mark` by the wall clock, and moves the mark. A long gap
 * means that the thread was off the CPU. */
static inline double burn_lap(double *mark) {
    const double longest = 0.0005, now = wall_seconds(), lap = now - *mark;
    *mark = now;
    return lap < longest ? lap : longest;
}

/* Uses at least `seconds` of this thread's CPU time and yields the seconds that it measured.
 * A macro, so that the time is the caller's own even when inlined frames are shown.
 * It seldom reads the CPU clock: on a busy machine each read lets the scheduler switch threads
 * between two ticks, and a thread that meets no tick gets no sample. */
#define burn(seconds)                                                                              \
    __extension__({                                                                                \
        const double burn_wanted = (seconds);                                                      \
        const double burn_start = thread_seconds();                                                \
        double burn_used = 0;                                                                      \
        unsigned long burn_state = 1;                                                              \
        while (burn_used < burn_wanted) {                                                          \
            double burn_mark = wall_seconds();                                                     \
            while (burn_used < 1.005 * burn_wanted) {                                              \
                for (int burn_step = 0; burn_step < 50000; burn_step++) {                          \
                    burn_state = burn_state * 6364136223846793005UL + 1;                           \
                    __asm__ volatile("" : "+r"(burn_state));                                       \
                }                                                                                  \
                burn_used += burn_lap(&burn_mark);                                                 \
            }                                                                                      \
            burn_used = thread_seconds() - burn_start;                                             \
        }                                                                                          \
        burn_used;                                                                                 \
    })

#endif
