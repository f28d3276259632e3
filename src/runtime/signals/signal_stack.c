#include "runtime/signals/signal_stack.h"

#include "runtime/core/job.h"
#include "runtime/core/real.h"
#include "runtime/core/settings.h"
#include "signal_frame.h"

// SS_AUTODISARM, which glibc's headers lack.
#define DISARMS ((int)(1U << 31))

static const stack_t no_stack = {.ss_flags = SS_DISABLE};
static _Atomic bool moving = true;
static _Thread_local stack_t programs = {.ss_flags = SS_DISABLE};

// What run_disarmed is to do.
static _Thread_local signal_handler *disarming_handler;
static _Thread_local signal_bits disarming_mask;

static uintptr_t top_of(const stack_t *stack) {
    return (uintptr_t)stack->ss_sp + stack->ss_size;
}

static bool holds(const stack_t *stack, uintptr_t pointer) {
    return pointer > (uintptr_t)stack->ss_sp && pointer <= top_of(stack);
}

static bool is_installed(const struct thread *thread) {
    stack_t current;
    return syscall(SYS_sigaltstack, NULL, &current) == 0 &&
           current.ss_sp == thread->signal_stack.ss_sp;
}

// Without samples ours is only there to end the record after a stack overflow, so it gives way to
// the program's.
static void install_as_spare(const struct thread *thread) {
    stack_t current;
    if (real_is_interposed && !job_in_launcher() && syscall(SYS_sigaltstack, NULL, &current) == 0 &&
        (current.ss_flags & SS_DISABLE))
        syscall(SYS_sigaltstack, &thread->signal_stack, NULL);
}

static int replace_spare(const stack_t *stack, stack_t *before) {
    int result = REAL(sigaltstack)(stack, before);
    if (result == 0 && before)
        *before = no_stack;
    return result;
}

void signal_stack_install(const struct thread *thread) {
    stack_t before;
    if (!settings.sample)
        install_as_spare(thread);
    else if (syscall(SYS_sigaltstack, &thread->signal_stack, &before) == 0 &&
             before.ss_sp != thread->signal_stack.ss_sp)
        programs = before;
}

void signal_stack_remove(const struct thread *thread) {
    if (is_installed(thread) && syscall(SYS_sigaltstack, &programs, NULL) != 0)
        syscall(SYS_sigaltstack, &no_stack, NULL);
}

bool signal_stack_is_in_use(void) {
    return holds(&programs, (uintptr_t)__builtin_frame_address(0));
}

// The error that the kernel would give, or 0.
static int set_programs(stack_t stack) {
    int mode = stack.ss_flags & ~DISARMS;
    if (mode != 0 && mode != SS_DISABLE && mode != SS_ONSTACK)
        return EINVAL;
    if (mode != SS_DISABLE && stack.ss_size < FRAME_LEAST_STACK)
        return ENOMEM;
    stack.ss_flags &= DISARMS;
    signal_bits mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
    programs = mode == SS_DISABLE ? no_stack : stack;
    kernel_mask(SIG_SETMASK, mask);
    return 0;
}

int signal_stack_change(const stack_t *stack, stack_t *before) {
    const struct thread *thread = this_thread;
    if (!thread || !is_installed(thread))
        return REAL(sigaltstack)(stack, before);
    if (!settings.sample)
        return replace_spare(stack, before);
    stack_t seen = programs;
    bool on_ours = holds(&thread->signal_stack, (uintptr_t)__builtin_frame_address(0));
    if (seen.ss_size && !(seen.ss_flags & DISARMS) && (on_ours || signal_stack_is_in_use()))
        seen.ss_flags |= SS_ONSTACK;
    int error = !stack                                   ? 0
                : !kernel_can_read(stack, sizeof *stack) ? EFAULT
                : seen.ss_flags & SS_ONSTACK             ? EPERM
                                                         : set_programs(*stack);
    if (!error && before && !kernel_can_write(before, sizeof *before))
        error = EFAULT;
    if (error) {
        errno = error;
        return -1;
    }
    if (before)
        *before = seen;
    return 0;
}

// Entered with every signal blocked.
static void run_disarmed(int number, siginfo_t *signal, void *context) {
    signal_handler *handler = disarming_handler;
    stack_t armed = programs;
    programs = no_stack;
    kernel_mask(SIG_SETMASK, disarming_mask);
    handler(number, signal, context);
    kernel_mask(SIG_BLOCK, ~(signal_bits)0); // until the return restores the mask
    programs = armed;
}

void signal_stack_enter(signal_handler *handler, bool alternate, int number, siginfo_t *signal,
                        void *context) {
    const struct thread *thread = this_thread;
    if (!thread || !moving)
        return;
    // A tick starts at the top of our stack once we have left it, so nothing else may be there.
    const stack_t *ours = &thread->signal_stack;
    uintptr_t start = frame_start(context), interrupted = frame_interrupted_stack(context);
    if (!holds(ours, start) || holds(ours, interrupted))
        return;
    alternate = alternate && programs.ss_size;
    uintptr_t top = alternate && !holds(&programs, interrupted) ? top_of(&programs)
                                                                : interrupted - FRAME_RED_ZONE;
    top -= top % FRAME_ALIGNMENT;
    if (alternate && !holds(&programs, top - (top_of(ours) - start)))
        return;
    if (programs.ss_flags & DISARMS) {
        disarming_mask = kernel_mask(SIG_BLOCK, ~(signal_bits)0);
        disarming_handler = handler;
        handler = run_disarmed;
    }
    frame_move(handler, number, signal, context, top_of(ours), top);
}

void signal_stack_stop_moving(void) {
    moving = false;
}
