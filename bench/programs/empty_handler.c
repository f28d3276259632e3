/* Preloaded, it has the kernel deliver nestprof's signal, by the same clock and on a stack of its
 * own, to a handler that does nothing. No sampler that uses them can cost less. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef RATE
#define RATE 250 /* Hz */
#endif

static void do_nothing(int number, siginfo_t *signal, void *context) {
    (void)number, (void)signal, (void)context;
}

__attribute__((constructor)) static void start(void) {
    static char stack[256 << 10];
    struct sigaction action = {.sa_sigaction = do_nothing, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
    event._sigev_un._tid = gettid();
    struct timespec period = {.tv_nsec = 1000000000 / RATE};
    timer_t timer;
    if (sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) != 0 ||
        sigaction(SIGURG, &action, NULL) != 0 ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0 ||
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) != 0)
        abort();
}
