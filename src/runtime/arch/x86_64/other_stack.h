// Lets a function have its own stack walked by code that runs on another.
#ifndef NESTPROF_RUNTIME_ARCH_OTHER_STACK_H
#define NESTPROF_RUNTIME_ARCH_OTHER_STACK_H

#include <ucontext.h>

// Those that a call preserves, and the instruction pointer.
struct kept_registers {
    greg_t rbx, rbp, r12, r13, r14, r15, rsp, rip;
};

// They hold until the calling function returns. Unlike getcontext, this makes no system call.
__attribute__((always_inline)) static inline void keep_registers(struct kept_registers *kept) {
    __asm__ volatile("mov %%rbx, (%0); mov %%rbp, 8(%0); mov %%r12, 16(%0); mov %%r13, 24(%0);"
                     "mov %%r14, 32(%0); mov %%r15, 40(%0); mov %%rsp, 48(%0);"
                     "lea 0(%%rip), %%rax; mov %%rax, 56(%0)"
                     :
                     : "D"(kept)
                     : "rax", "memory");
}

static inline void kept_registers_to_context(const struct kept_registers *kept,
                                             ucontext_t *context) {
    greg_t *registers = context->uc_mcontext.gregs;
    registers[REG_RBX] = kept->rbx;
    registers[REG_RBP] = kept->rbp;
    registers[REG_R12] = kept->r12;
    registers[REG_R13] = kept->r13;
    registers[REG_R14] = kept->r14;
    registers[REG_R15] = kept->r15;
    registers[REG_RSP] = kept->rsp;
    registers[REG_RIP] = kept->rip;
}

// `top` must be a multiple of 16.
void call_on_stack(void (*function)(void *), void *argument, void *top);

#endif
