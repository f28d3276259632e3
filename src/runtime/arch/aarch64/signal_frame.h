// The frame that the kernel builds for a signal handler on AArch64: the signal's details, the
// context, any registers too wide for that, and a frame record, up to the top of the alternate
// stack.
#ifndef NESTPROF_RUNTIME_ARCH_SIGNAL_FRAME_H
#define NESTPROF_RUNTIME_ARCH_SIGNAL_FRAME_H

#include "cpu.h"

enum {
    FRAME_ALIGNMENT = 16,
    FRAME_RED_ZONE = 0,      // below an interrupted stack pointer, and still in use
    FRAME_LEAST_STACK = 5120 // that sigaltstack accepts
};

// In a handler: its context if the kernel called it, and NULL if another handler did that expects
// it to return. The argument is of no help, since the kernel passes it only with SA_SIGINFO.
#define FRAME_FROM_KERNEL(context)                                                                 \
    frame_from_kernel(__builtin_dwarf_cfa(), (uintptr_t)__builtin_return_address(0))
ucontext_t *frame_from_kernel(void *caller_stack, uintptr_t return_address);

static inline uintptr_t frame_start(const ucontext_t *context) {
    return (uintptr_t)context - sizeof(siginfo_t);
}

static inline uintptr_t frame_interrupted_stack(const ucontext_t *context) {
    return context->uc_mcontext.sp;
}

// Whether the signal made a system call fail.
static inline bool frame_ended_wait(const ucontext_t *context) {
    return (long)context->uc_mcontext.regs[0] == -EINTR && cpu_just_called_system(context);
}

// A program cannot make unaligned access a fault.
static inline void frame_allow_unaligned(const ucontext_t *context) {
    (void)context;
}

// Protection keys are not opened here.
static inline uint32_t frame_exchange_keys(const ucontext_t *context, uint32_t rights) {
    (void)context;
    return rights;
}

// Copies the frame, which ends at `top`, to end at `new_top`, and enters `handler` on the copy as
// the kernel would. Both tops are aligned, and the context is one that FRAME_FROM_KERNEL gave.
_Noreturn void frame_move(void (*handler)(int, siginfo_t *, void *), int number, siginfo_t *signal,
                          ucontext_t *context, uintptr_t top, uintptr_t new_top);

#endif
