#include "runtime/signal_stack.h"

#include "runtime/real.h"
#include "runtime/settings.h"

// Room for a tick on top of one of the program's handlers. Ours stands in for a smaller stack.
enum {
    SMALLEST_SHARED_STACK = 32 << 10
};

static const stack_t no_stack = {.ss_flags = SS_DISABLE};
static _Thread_local stack_t replaced; // what the program set, while ours is installed

static void replace_if_unfit(const struct thread *thread) {
    stack_t current;
    if (syscall(SYS_sigaltstack, NULL, &current) != 0 ||
        current.ss_sp == thread->signal_stack.ss_sp)
        return;
    if ((current.ss_flags & SS_DISABLE) || current.ss_size < SMALLEST_SHARED_STACK) {
        replaced = current;
        syscall(SYS_sigaltstack, &thread->signal_stack, NULL);
    }
}

void signal_stack_install(const struct thread *thread) {
    if (settings.sample)
        replace_if_unfit(thread);
}

void signal_stack_remove(const struct thread *thread) {
    stack_t current;
    if (syscall(SYS_sigaltstack, NULL, &current) == 0 &&
        current.ss_sp == thread->signal_stack.ss_sp)
        syscall(SYS_sigaltstack, replaced.ss_sp ? &replaced : &no_stack, NULL);
}

int signal_stack_change(const stack_t *stack, stack_t *before) {
    const struct thread *thread = this_thread;
    if (!thread || !settings.sample)
        return REAL(sigaltstack)(stack, before);
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    int result = REAL(sigaltstack)(stack, before);
    if (result == 0 && before && before->ss_sp == thread->signal_stack.ss_sp) {
        int on_stack = replaced.ss_sp ? before->ss_flags & SS_ONSTACK : 0;
        *before = replaced;
        before->ss_flags |= on_stack;
    }
    if (result == 0 && stack)
        replace_if_unfit(thread);
    kernel_mask(SIG_SETMASK, mask);
    return result;
}
