/* For tests of harm, whose standard output must not vary: times go to standard error. */
#ifndef NESTPROF_TESTS_SELF_TIMED_H
#define NESTPROF_TESTS_SELF_TIMED_H

#include "scenario.h"

/* Defines a function that burns its argument's seconds and reports them. */
#define SELF_TIMED(name)                                                                           \
    static __attribute__((noinline)) void name(double seconds) {                                   \
        dprintf(STDERR_FILENO, "%s %.6f\n", __func__, burn(seconds));                              \
    }

#define SAY(...) dprintf(STDOUT_FILENO, __VA_ARGS__)

#endif
