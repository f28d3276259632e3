// The steps of arch/quiet_math.h on x86-64.
#ifndef NESTPROF_RUNTIME_ARCH_QUIET_STEPS_H
#define NESTPROF_RUNTIME_ARCH_QUIET_STEPS_H

#include <stdint.h>

// Every exception is masked, and its flag is up already: raising a flag is slow.
#define QUIET_ENVIRONMENT 0x1fbfU

// One statement, so that the compiler can move nothing into or out of it.
// NOLINTBEGIN(bugprone-macro-parentheses): these are operands of the statement
#define QUIETLY(instruction, output, input)                                                        \
    do {                                                                                           \
        uint32_t programs, ours = QUIET_ENVIRONMENT;                                               \
        __asm__("stmxcsr %1; ldmxcsr %3; " instruction " %2, %0; ldmxcsr %1"                       \
                : output, "=m"(programs)                                                           \
                : input, "m"(ours));                                                               \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#define QUIET_ADD(left, right) QUIETLY("addsd", "+x"(left), "x"(right))
#define QUIET_SUBTRACT(left, right) QUIETLY("subsd", "+x"(left), "x"(right))
#define QUIET_DIVIDE(left, right) QUIETLY("divsd", "+x"(left), "x"(right))
#define QUIET_FROM_FLOAT(result, value) QUIETLY("cvtss2sd", "+x"(result), "x"(value))
#define QUIET_FROM_INTEGER(result, value) QUIETLY("cvtsi2sdq", "+x"(result), "r"(value))
#define QUIET_TO_INTEGER(result, value) QUIETLY("cvttsd2siq", "=&r"(result), "x"(value))

#endif
