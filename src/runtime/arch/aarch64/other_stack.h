// Lets a function have its own stack walked by code that runs on another.
#ifndef NESTPROF_RUNTIME_ARCH_OTHER_STACK_H
#define NESTPROF_RUNTIME_ARCH_OTHER_STACK_H

#include <stdint.h>
#include <ucontext.h>

enum {
    FIRST_KEPT_REGISTER = 19,
    KEPT_REGISTERS = 12 // those that a call preserves, and the link register
};

struct kept_registers {
    uint64_t x[KEPT_REGISTERS], sp, pc;
};

// They hold until the calling function returns. Unlike getcontext, this makes no system call.
__attribute__((always_inline)) static inline void keep_registers(struct kept_registers *kept) {
    __asm__ volatile("stp x19, x20, [%0]; stp x21, x22, [%0, 16]; stp x23, x24, [%0, 32];"
                     "stp x25, x26, [%0, 48]; stp x27, x28, [%0, 64]; stp x29, x30, [%0, 80];"
                     "mov x16, sp; adr x17, .; stp x16, x17, [%0, 96]"
                     :
                     : "r"(kept)
                     : "x16", "x17", "memory");
}

static inline void kept_registers_to_context(const struct kept_registers *kept,
                                             ucontext_t *context) {
    for (int i = 0; i < KEPT_REGISTERS; i++)
        context->uc_mcontext.regs[FIRST_KEPT_REGISTER + i] = kept->x[i];
    context->uc_mcontext.sp = kept->sp;
    context->uc_mcontext.pc = kept->pc;
}

// `top` must be a multiple of 16.
void call_on_stack(void (*function)(void *), void *argument, void *top);

#endif
