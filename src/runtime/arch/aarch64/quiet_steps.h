// The steps of arch/quiet_math.h on AArch64.
#ifndef NESTPROF_RUNTIME_ARCH_QUIET_STEPS_H
#define NESTPROF_RUNTIME_ARCH_QUIET_STEPS_H

#include <stdint.h>

// One statement, so that the compiler can move nothing into or out of it. The control register is
// slow to write, and mostly 0 already: no traps, and rounding to nearest.
// NOLINTBEGIN(bugprone-macro-parentheses): these are operands of the statement
#define QUIETLY(instruction, output, input)                                                        \
    do {                                                                                           \
        uint64_t control, flags;                                                                   \
        __asm__("mrs %1, fpcr; mrs %2, fpsr; cbz %1, 1f; msr fpcr, xzr; 1: " instruction           \
                "; msr fpsr, %2; cbz %1, 2f; msr fpcr, %1; 2:"                                     \
                : output, "=&r"(control), "=&r"(flags)                                             \
                : input);                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#define QUIET_ADD(left, right) QUIETLY("fadd %d0, %d0, %d3", "+w"(left), "w"(right))
#define QUIET_SUBTRACT(left, right) QUIETLY("fsub %d0, %d0, %d3", "+w"(left), "w"(right))
#define QUIET_DIVIDE(left, right) QUIETLY("fdiv %d0, %d0, %d3", "+w"(left), "w"(right))
#define QUIET_FROM_FLOAT(result, value) QUIETLY("fcvt %d0, %s3", "=w"(result), "w"(value))
#define QUIET_FROM_INTEGER(result, value) QUIETLY("scvtf %d0, %3", "=w"(result), "r"(value))
#define QUIET_TO_INTEGER(result, value) QUIETLY("fcvtzs %0, %d3", "=&r"(result), "w"(value))

#endif
