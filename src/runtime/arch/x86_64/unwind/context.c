// The layout of ucontext_t on x86-64.
#include "runtime/unwind/arch.h"

#include <ucontext.h>

void arch_registers_from_context(const void *ucontext, struct arch_registers *registers) {
    static const uint8_t in_dwarf_order[ARCH_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    const greg_t *saved = ((const ucontext_t *)ucontext)->uc_mcontext.gregs;
    for (size_t i = 0; i < ARCH_REGISTER_COUNT; i++)
        registers->value[i] = (uintptr_t)saved[in_dwarf_order[i]];
}

bool arch_leave_signal(struct reader *stack, struct arch_registers *registers) {
    (void)stack, (void)registers;
    return false;
}

static void never_run(void) {}

uintptr_t arch_coroutine_return(void) {
    uintptr_t stack[32] = {0};
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, never_run, 0);
    return *(const uintptr_t *)context.uc_mcontext.gregs[REG_RSP];
}
