/* For the tests of harm. Standard output must be the same with and without the profiler, so what a
 * program measures of itself goes to standard error. */
#ifndef NESTPROF_TESTS_HARM_SCENARIO_H
#define NESTPROF_TESTS_HARM_SCENARIO_H

#include "scenario.h"

static inline void report(const char *name, double seconds) {
    dprintf(STDERR_FILENO, "%s %.6f\n", name, seconds);
}

/* Unbuffered, so that a child neither repeats nor overtakes it. */
#define SAY(...) dprintf(STDOUT_FILENO, __VA_ARGS__)

/* Defines a function that burns its argument's seconds and reports them. */
#define WORKER(name)                                                                               \
    static __attribute__((noinline)) void name(double seconds) {                                   \
        report(__func__, burn(seconds));                                                           \
    }

/* Repeats a statement for `seconds` of CPU time, reported under the function's name. Like `burn`,
 * it seldom reads the CPU clock. */
#define REPEAT_FOR(seconds, ...)                                                                   \
    do {                                                                                           \
        const double repeat_start = thread_seconds();                                              \
        while (thread_seconds() - repeat_start < (seconds))                                        \
            for (double repeat_end = wall_seconds() + 0.02; wall_seconds() < repeat_end;) {        \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        report(__func__, thread_seconds() - repeat_start);                                         \
    } while (0)

/* Some microseconds of work that calls nothing. */
#define SPIN(steps)                                                                                \
    for (int spin_step = 0; spin_step < (steps); spin_step++)                                      \
    __asm__ volatile("")

static inline void finish_scenario(void) {
    report("usage", usage_seconds(RUSAGE_SELF));
    puts("finished");
}

static inline int run_harm_scenario(const struct scenario *scenarios, int argc, char **argv) {
    run_scenario(scenarios, argc, argv);
    finish_scenario();
    return 0;
}

#endif
