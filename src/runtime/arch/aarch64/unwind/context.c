// The layout of ucontext_t on AArch64.
#include "runtime/unwind/arch.h"

#include <signal.h>
#include <ucontext.h>

// So the context has all registers in the order of their numbers.
_Static_assert(offsetof(mcontext_t, pc) - offsetof(mcontext_t, regs) == ARCH_PC * sizeof(uintptr_t),
               "sp and pc follow x30");

void arch_registers_from_context(const void *ucontext, struct arch_registers *registers) {
    const mcontext_t *saved = &((const ucontext_t *)ucontext)->uc_mcontext;
    for (size_t i = 0; i < ARCH_SP; i++)
        registers->value[i] = saved->regs[i];
    registers->value[ARCH_SP] = saved->sp;
    registers->value[ARCH_PC] = saved->pc;
}

bool arch_leave_signal(struct reader *stack, struct arch_registers *registers) {
    uintptr_t saved =
        registers->value[ARCH_SP] + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
    for (size_t i = 0; i < ARCH_REGISTER_COUNT; i++)
        if (!reader_word(stack, saved + i * sizeof saved, &registers->value[i]))
            return false;
    return true;
}

static void never_run(void) {}

uintptr_t arch_coroutine_return(void) {
    uintptr_t stack[32] = {0};
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, never_run, 0);
    return context.uc_mcontext.regs[ARCH_LINK];
}
