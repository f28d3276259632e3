// Stands in front of the waits that set a signal mask, or that take signals themselves.
#include "runtime/core/real.h"
#include "runtime/core/settings.h"
#include "runtime/signals/signal_action.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/signals/signal_send.h"
#include "runtime/sources/cpu/sampler.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/select.h>

#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441 // on every processor, since Linux 5.11
#endif

#if !__GLIBC_PREREQ(2, 35)
int epoll_pwait2(int descriptor, struct epoll_event *events, int capacity,
                 const struct timespec *timeout, const sigset_t *mask);
#endif

// What ppoll becomes under _FORTIFY_SOURCE.
int __ppoll_chk(struct pollfd *set, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t set_size);

#define WAIT_WITH_MASK(mask, call)                                                                 \
    __extension__({                                                                                \
        int waited;                                                                                \
        do {                                                                                       \
            signal_mask_begin_wait(mask);                                                          \
            waited = (call);                                                                       \
        } while (signal_mask_end_wait() && waited < 0);                                            \
        waited;                                                                                    \
    })

EXPORT int ppoll(struct pollfd *set, nfds_t count, const struct timespec *timeout,
                 const sigset_t *mask) {
    return WAIT_WITH_MASK(mask, REAL(ppoll)(set, count, timeout, mask));
}

EXPORT int __ppoll_chk(struct pollfd *set, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask, size_t set_size) {
    return WAIT_WITH_MASK(mask, REAL(__ppoll_chk)(set, count, timeout, mask, set_size));
}

EXPORT int pselect(int count, fd_set *readable, fd_set *writable, fd_set *exceptional,
                   const struct timespec *timeout, const sigset_t *mask) {
    return WAIT_WITH_MASK(mask,
                          REAL(pselect)(count, readable, writable, exceptional, timeout, mask));
}

EXPORT int epoll_pwait(int descriptor, struct epoll_event *events, int capacity, int timeout,
                       const sigset_t *mask) {
    return WAIT_WITH_MASK(mask, REAL(epoll_pwait)(descriptor, events, capacity, timeout, mask));
}

// libc has had this one only since 2.35. Like libc's, it is a point of cancellation.
static int call_epoll_pwait2(int descriptor, struct epoll_event *events, int capacity,
                             const struct timespec *timeout, const sigset_t *mask) {
    int type;
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type); // NOLINT(cert-pos47-c)
    long result = REAL(syscall)(SYS_epoll_pwait2, descriptor, events, capacity, timeout, mask,
                                sizeof(signal_bits));
    pthread_setcanceltype(type, NULL);
    return (int)result;
}

EXPORT int epoll_pwait2(int descriptor, struct epoll_event *events, int capacity,
                        const struct timespec *timeout, const sigset_t *mask) {
    return WAIT_WITH_MASK(mask, call_epoll_pwait2(descriptor, events, capacity, timeout, mask));
}

EXPORT int sigsuspend(const sigset_t *mask) {
    if (!settings.wall_clock || !signal_action_is_ours())
        return WAIT_WITH_MASK(mask, REAL(sigsuspend)(mask));
    // The wall clock's ticks would end the wait.
    sampler_suspend_thread();
    int result = WAIT_WITH_MASK(mask, REAL(sigsuspend)(mask)), saved_errno = errno;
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
    if (!signal_action_is_ours() || !kernel_can_read(set, sizeof(signal_bits)) ||
        !sigismember(set, SAMPLE_SIGNAL) || (timeout && !kernel_can_read(timeout, sizeof *timeout)))
        return REAL(sigtimedwait)(set, signal, timeout);
    siginfo_t received;
    int number = wait_past_ticks(set, &received, timeout);
    if (number == SAMPLE_SIGNAL)
        signal_send_settle();
    signal_mask_reopen();
    if (number <= 0 || !signal)
        return number;
    if (!kernel_can_write(signal, sizeof *signal)) {
        errno = EFAULT;
        return -1;
    }
    *signal = received;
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
