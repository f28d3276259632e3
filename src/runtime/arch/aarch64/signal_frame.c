#include "signal_frame.h"

// One of the records that follow the general registers, as in the kernel's asm/sigcontext.h.
struct saved_state {
    uint32_t kind, size;
    uint64_t continued_at; // in a record of MORE_STATE alone
};

enum {
    MORE_STATE = 0x45585401,
    FRAME_RECORD_SIZE = 16
};

// The kernel hands it over in the link register, so the frame does not have it.
static _Atomic uintptr_t signal_return;

ucontext_t *frame_from_kernel(void *caller_stack, uintptr_t return_address) {
    if (return_address != signal_return &&
        (cpu_instruction_at(return_address) != INSTRUCTION_ASK_SIGRETURN ||
         cpu_instruction_at(return_address + INSTRUCTION_SIZE) != INSTRUCTION_SYSTEM_CALL))
        return NULL;
    if (!signal_return)
        signal_return = return_address;
    return (ucontext_t *)((siginfo_t *)caller_stack + 1);
}

// Wide vector registers do not fit the context, which then points to them.
static void shift_inner_pointer(ucontext_t *context, uintptr_t shift) {
    unsigned char *records = context->uc_mcontext.__reserved;
    for (size_t at = 0;
         at + sizeof(struct saved_state) <= sizeof context->uc_mcontext.__reserved;) {
        struct saved_state *state = (struct saved_state *)(records + at);
        if (state->kind == MORE_STATE)
            state->continued_at += shift;
        if (state->kind == MORE_STATE || !state->size)
            return;
        at += state->size;
    }
}

_Noreturn void frame_move(void (*handler)(int, siginfo_t *, void *), int number, siginfo_t *signal,
                          ucontext_t *context, uintptr_t top, uintptr_t new_top) {
    (void)signal; // it starts the frame
    uintptr_t shift = new_top - top, start = frame_start(context), returns_to = signal_return;
    shift_inner_pointer(context, shift);
    // Not memcpy, which sanitizers intercept. From the top, so as to meet a guard page first.
    uintptr_t from = top, to = new_top;
    __asm__ volatile("1: ldp x16, x17, [%0, -16]!; stp x16, x17, [%1, -16]!; cmp %0, %2; b.hi 1b"
                     : "+&r"(from), "+&r"(to)
                     : "r"(start)
                     : "x16", "x17", "cc", "memory");
    register long first __asm__("x0") = number;
    register uintptr_t second __asm__("x1") = start + shift;
    register uintptr_t third __asm__("x2") = (uintptr_t)context + shift;
    register uintptr_t record __asm__("x3") = new_top - FRAME_RECORD_SIZE;
    register uintptr_t link __asm__("x4") = returns_to;
    // Where branch targets are checked, a function may be jumped to through x16 or x17 alone.
    register uintptr_t target __asm__("x16") = (uintptr_t)handler;
    __asm__ volatile("mov sp, x1; mov x29, x3; mov x30, x4; br x16"
                     :
                     : "r"(first), "r"(second), "r"(third), "r"(record), "r"(link), "r"(target)
                     : "memory");
    __builtin_unreachable();
}
