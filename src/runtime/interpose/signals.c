// Stands in front of libc's signal calls, so that the program and the sampler can share a signal.
#include "runtime/fatal_signals.h"
#include "runtime/real.h"
#include "runtime/sampler.h"
#include "runtime/settings.h"
#include "runtime/signal_action.h"
#include "runtime/signal_stack.h"

#include <errno.h>

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before) {
    if (number == SAMPLE_SIGNAL && signal_action_is_ours()) {
        signal_action_exchange(action, before);
        return 0;
    }
    if (REAL(sigaction)(number, action, before) != 0)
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
    sighandler_t before = real(number, handler);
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

// What `signal` means in a program compiled as strict ISO C.
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER), REAL(__sysv_signal));
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler) {
    return __sysv_signal(number, handler);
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

EXPORT int sigsuspend(const sigset_t *mask) {
    // The wall clock's ticks would end the wait, and so would one left pending by the block.
    bool enforce = signal_action_is_ours() && (settings.wall_clock || signal_mask_wish().blocked);
    if (!enforce)
        return REAL(sigsuspend)(mask);
    sampler_suspend_thread();
    bool enforced = signal_mask_enforce();
    int result = REAL(sigsuspend)(mask), saved_errno = errno;
    if (enforced)
        signal_mask_reopen();
    else
        sampler_continue_thread();
    errno = saved_errno;
    return result;
}

// Waits for a set that holds our signal, and passes over the ticks.
static int wait_past_ticks(const sigset_t *set, siginfo_t *signal, const struct timespec *timeout) {
    uint64_t start = kernel_clock(CLOCK_MONOTONIC);
    struct timespec left = timeout ? *timeout : (struct timespec){0};
    for (;;) {
        int number = REAL(sigtimedwait)(set, signal, timeout ? &left : NULL);
        if (number != SAMPLE_SIGNAL ||
            !ticker_sent(this_thread ? &this_thread->ticker : NULL, signal))
            return number;
        sampler_skip_tick();
        if (timeout) {
            uint64_t waited = kernel_clock(CLOCK_MONOTONIC) - start,
                     allowed = timespec_to_ns(*timeout);
            left = ns_to_timespec(waited < allowed ? allowed - waited : 0);
        }
    }
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *signal, const struct timespec *timeout) {
    if (!signal_action_is_ours() || !sigismember(set, SAMPLE_SIGNAL))
        return REAL(sigtimedwait)(set, signal, timeout);
    siginfo_t received;
    int number = wait_past_ticks(set, &received, timeout);
    if (number > 0 && signal)
        *signal = received;
    signal_mask_reopen();
    return number;
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *signal) {
    return sigtimedwait(set, signal, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *number) {
    int received;
    do
        received = sigtimedwait(set, NULL, NULL);
    while (received < 0 && errno == EINTR);
    if (received < 0)
        return errno;
    *number = received;
    return 0;
}
