/* Measures how much of its own CPU time is taken from it, 100 calls deep.
 *
 * It reads the clock in a tight loop. Short steps between reads are its own progress. The rest of
 * its CPU time went to interrupts and signal handlers. Time given to other processes is in neither,
 * and the processor's speed cancels out, so the figure holds on a busy machine.
 *
 * usage: interrupted SECONDS      prints its own seconds, then the seconds taken from it */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A clock read takes some 30 ns, and delivering a signal well over this. */
enum {
    LONGEST_STEP_NS = 400
};

static int64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

__attribute__((noinline)) static void watch_clock(double seconds) {
    int64_t cpu_start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    int64_t own = 0;
    for (int64_t last = nanoseconds(CLOCK_MONOTONIC); own < (int64_t)(seconds * 1e9);) {
        int64_t now = nanoseconds(CLOCK_MONOTONIC);
        if (now - last <= LONGEST_STEP_NS)
            own += now - last;
        last = now;
    }
    int64_t cpu = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    printf("%.9f %.9f\n", own * 1e-9, (cpu - own) * 1e-9);
}

/* A hundred distinct functions: recursion would flatter an unwinder that caches by address.
 * The empty asm keeps each call from becoming a jump. */
#define FRAME(name, callee)                                                                        \
    __attribute__((noinline)) static void name(double seconds) {                                   \
        callee(seconds);                                                                           \
        __asm__ volatile("");                                                                      \
    }
#define FRAMES_4(name, callee)                                                                     \
    FRAME(name##c, callee) FRAME(name##b, name##c) FRAME(name##a, name##b) FRAME(name, name##a)
#define FRAMES_20(name, callee)                                                                    \
    FRAMES_4(name##4, callee)                                                                      \
    FRAMES_4(name##3, name##4)                                                                     \
    FRAMES_4(name##2, name##3)                                                                     \
    FRAMES_4(name##1, name##2)                                                                     \
    FRAMES_4(name, name##1)

FRAMES_20(fifth, watch_clock)
FRAMES_20(fourth, fifth)
FRAMES_20(third, fourth)
FRAMES_20(second, third)
FRAMES_20(first, second)

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: interrupted SECONDS\n", stderr);
        return 2;
    }
    first(strtod(argv[1], NULL));
    return 0;
}
