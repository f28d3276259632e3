// Stands in front of libc's signal calls, so that the program and the sampler can share a signal.
#include "runtime/core/dynamic_object.h"
#include "runtime/core/real.h"
#include "runtime/life/fatal_signals.h"
#include "runtime/life/signal_relay.h"
#include "runtime/signals/signal_action.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/signals/signal_send.h"
#include "runtime/signals/signal_stack.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <setjmp.h>

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before) {
    if (number == SAMPLE_SIGNAL && signal_action_is_ours()) {
        signal_action_exchange(action, before);
        return 0;
    }
    if (signal_relay_exchange(number, action, before) != 0)
        return -1;
    if (before && fatal_signals_is_guard(before->sa_handler))
        *before = (struct sigaction){.sa_handler = SIG_DFL};
    if (action)
        fatal_signals_guard(number);
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags,
                                sighandler_t (*real)(int, sighandler_t)) {
    if (number == SAMPLE_SIGNAL && handler != SIG_ERR && signal_action_is_ours()) {
        struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
        signal_action_exchange(&action, &action);
        return action.sa_handler;
    }
    sighandler_t before = signal_relay_reveal(number, real(number, handler));
    if (before != SIG_ERR)
        fatal_signals_guard(number);
    return fatal_signals_is_guard(before) ? SIG_DFL : before;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(number, handler, SA_RESTART, REAL(signal));
}

EXPORT sighandler_t bsd_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, SA_RESTART, REAL(signal));
}

EXPORT sighandler_t ssignal(int number, sighandler_t handler) {
    return set_handler(number, handler, SA_RESTART, REAL(signal));
}

// What `signal` means in a program compiled as strict ISO C.
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER), REAL(__sysv_signal));
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler) {
    return __sysv_signal(number, handler);
}

EXPORT int pthread_kill(pthread_t thread, int number) {
    if (number == SAMPLE_SIGNAL && signal_action_is_handled() && signal_send(thread))
        return 0;
    int error = REAL(pthread_kill)(thread, number);
    if (error != ESRCH)
        return error;
    // The thread has ended. Only a caller built before glibc 2.34 expects to be told.
    int saved_errno = errno;
    const struct link_map *caller = unwind_caller_link((uintptr_t)__builtin_return_address(0));
    errno = saved_errno;
    return caller && object_link_mentions(caller, "GLIBC_2.34") ? 0 : ESRCH;
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *before) {
    return signal_stack_change(stack, before);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before) {
    return signal_mask_change(how, set, before);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before) {
    int error = signal_mask_change(how, set, before);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

// What longjmp becomes under _FORTIFY_SOURCE. It refuses to jump down, unless the kernel says that
// it is leaving the alternate stack.
EXPORT _Noreturn void __longjmp_chk(sigjmp_buf place, int value) {
    if (signal_stack_is_in_use())
        siglongjmp(place, value);
    REAL(__longjmp_chk)(place, value);
    __builtin_unreachable();
}
