// All the floating-point arithmetic that we do inside a program. Each step runs in an environment
// of its own, so it never traps, leaves the program's flags alone and always rounds to nearest.
// A plain operator, comparison or conversion has none of that, and a test looks for them in the
// machine code. Copying a value is harmless. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_ARCH_QUIET_MATH_H
#define NESTPROF_RUNTIME_ARCH_QUIET_MATH_H

#include "quiet_steps.h"

#include <stdbool.h>
#include <stdint.h>

static inline double quiet_add(double left, double right) {
    QUIET_ADD(left, right);
    return left;
}

static inline double quiet_subtract(double left, double right) {
    QUIET_SUBTRACT(left, right);
    return left;
}

static inline double quiet_divide(double left, double right) {
    QUIET_DIVIDE(left, right);
    return left;
}

static inline double quiet_from_float(float value) {
    double result = 0;
    QUIET_FROM_FLOAT(result, value);
    return result;
}

static inline double quiet_from_integer(int64_t value) {
    double result = 0;
    QUIET_FROM_INTEGER(result, value);
    return result;
}

static inline int64_t quiet_to_integer(double value) {
    int64_t result;
    QUIET_TO_INTEGER(result, value);
    return result;
}

// As these are ordered, so are the numbers from 0 to infinity. NaN and negative ones come after.
static inline uint64_t quiet_bits(double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

// False for NaN.
static inline bool quiet_is_within(double value, double magnitude) {
    return quiet_bits(value) << 1 <= quiet_bits(magnitude) << 1;
}

static inline bool quiet_is_positive(double value) {
    return quiet_bits(value) && quiet_bits(value) <= quiet_bits(__builtin_inf());
}

#endif
