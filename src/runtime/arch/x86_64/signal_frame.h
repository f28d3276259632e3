// The frame that the kernel builds for a signal handler on x86-64: a return address, the context,
// the signal's details and the vector registers, up to the top of the alternate stack.
#ifndef NESTPROF_RUNTIME_ARCH_SIGNAL_FRAME_H
#define NESTPROF_RUNTIME_ARCH_SIGNAL_FRAME_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    FRAME_ALIGNMENT = 64,
    FRAME_RED_ZONE = 128,    // below an interrupted stack pointer, and still in use
    FRAME_LEAST_STACK = 2048 // that sigaltstack accepts
};

// In a handler: its context if the kernel called it, and NULL if another handler did that expects
// it to return. The kernel passes the context with or without SA_SIGINFO.
#define FRAME_FROM_KERNEL(context) (__builtin_dwarf_cfa() == (void *)(context) ? (context) : NULL)

static inline uintptr_t frame_start(const ucontext_t *context) {
    return (uintptr_t)context - sizeof(uintptr_t);
}

static inline uintptr_t frame_interrupted_stack(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

// Whether the signal made a system call fail. The instruction leaves its return address in rcx.
static inline bool frame_ended_wait(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    return registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == -EINTR;
}

// A handler inherits the flag that makes unaligned access a fault. Its return restores the flag.
static inline void frame_allow_unaligned(const ucontext_t *context) {
    const uint64_t alignment_check = 1U << 18;
    if ((uint64_t)context->uc_mcontext.gregs[REG_EFL] & alignment_check)
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~alignment_check);
}

// Whether the kernel uses protection keys. It lists what it saves at the end of the FXSAVE area.
static inline bool frame_has_keys(const ucontext_t *context) {
    const size_t list_offset = 464;
    const uint64_t keys_state = 1U << 9;
    const char *saved = (const char *)context->uc_mcontext.fpregs;
    const struct _fpx_sw_bytes *list = saved ? (const void *)(saved + list_offset) : NULL;
    return list && list->magic1 == FP_XSTATE_MAGIC1 && (list->xstate_bv & keys_state);
}

// A handler starts without access to memory that has a protection key, as a thread's stack may.
// Sets the rights, of which 0 opens everything, and returns the ones before.
static inline uint32_t frame_exchange_keys(const ucontext_t *context, uint32_t rights) {
    uint32_t before = 0;
    if (frame_has_keys(context)) {
        __asm__ volatile("rdpkru" : "=a"(before) : "c"(0) : "rdx");
        __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
    }
    return before;
}

// Copies the frame, which ends at `top`, to end at `new_top`, and enters `handler` on the copy as
// the kernel would. Both tops are aligned.
static inline _Noreturn void frame_move(void (*handler)(int, siginfo_t *, void *), int number,
                                        siginfo_t *signal, ucontext_t *context, uintptr_t top,
                                        uintptr_t new_top) {
    uintptr_t shift = new_top - top, from = frame_start(context), to = from + shift;
    size_t size = top - from;
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (void *)((uintptr_t)context->uc_mcontext.fpregs + shift);
    // Not memcpy, which sanitizers intercept.
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
    __asm__ volatile("mov %0, %%rsp; jmp *%1"
                     :
                     : "b"(frame_start(context) + shift), "c"(handler), "a"(0), "D"(number),
                       "S"((uintptr_t)signal + shift), "d"((uintptr_t)context + shift)
                     : "memory");
    __builtin_unreachable();
}

#endif
