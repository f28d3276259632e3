/* Waits beside busy threads, and keeps timers of its own. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timerfd.h>

WORKER(work)

static const struct timespec moment = {.tv_nsec = 50000};
static sigset_t none, all;
static int epoll, alarm_file;
static sem_t never;
static volatile sig_atomic_t received;

static void count(int number) {
    (void)number;
    received++;
}

static void handle_without_restart(int number) {
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = count}, NULL) == 0);
}

/* Works for about a period at the highest rate, so that ticks fall all round the next call. */
static void keep_errno(void) {
    static _Thread_local int turn;
    errno = EDOM;
    SPIN(20000 + turn++ % 97 * 2000);
    CHECK(*(volatile int *)&errno == EDOM);
}

#define CHECK_WAIT(condition) (keep_errno(), CHECK(condition))

static void wait_in_every_way(void) {
    struct epoll_event event;
    struct timespec deadline;
    unsigned long long expirations;
    CHECK_WAIT(poll(NULL, 0, 1) == 0);
    CHECK_WAIT(ppoll(NULL, 0, &moment, &none) == 0);
    CHECK_WAIT(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 50}) == 0);
    CHECK_WAIT(pselect(0, NULL, NULL, NULL, &moment, &none) == 0);
    CHECK_WAIT(epoll_wait(epoll, &event, 1, 1) == 0);
    CHECK_WAIT(epoll_pwait(epoll, &event, 1, 1, &none) == 0);
    CHECK_WAIT(nanosleep(&moment, NULL) == 0);
    CHECK_WAIT(clock_nanosleep(CLOCK_MONOTONIC, 0, &moment, NULL) == 0);
    CHECK_WAIT(sigtimedwait(&all, NULL, &moment) == -1 && errno == EAGAIN);
    keep_errno();
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += deadline.tv_nsec < 999000000 ? 100000 : 0;
    CHECK(sem_timedwait(&never, &deadline) == -1 && errno == ETIMEDOUT);
    keep_errno();
    timerfd_settime(alarm_file, 0, &(struct itimerspec){.it_value = moment}, NULL);
    CHECK(read(alarm_file, &expirations, sizeof expirations) == sizeof expirations);
}

static void *works(void *unused) {
    work(0.1);
    return unused;
}

static void wait_beside_work(void) {
    pthread_t threads[] = {start_thread(works), start_thread(works)};
    for (int i = 0; i < 20; i++)
        wait_in_every_way();
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static void waits_with_handler(void) {
    handle_without_restart(SIGURG);
    wait_beside_work();
    CHECK(received == 0);
}

static void waits_blocked(void) {
    sigprocmask(SIG_BLOCK, &all, NULL);
    wait_beside_work();
}

static void wait_in_handler(int number) {
#if __GLIBC_PREREQ(2, 35)
    struct epoll_event event;
    burn(0.01);
    CHECK(epoll_pwait2(epoll, &event, 1, &moment, &none) == 0 || errno == ENOSYS);
#endif
    for (int i = 0; i < 3; i++) {
        burn(0.005);
        CHECK(number == SIGUSR1 && ppoll(NULL, 0, &moment, &none) == 0);
    }
}

/* The handler's mask holds a tick back, and the wait's mask lets it in. */
static void waits_in_handler(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = wait_in_handler, .sa_mask = all}, NULL);
    raise(SIGUSR1);
    work(0.1);
}

static void *send_urgent(void *thread) {
    usleep(5000);
    pthread_kill((pthread_t)thread, SIGURG);
    return NULL;
}

#define CHECK_WOKEN(call)                                                                          \
    do {                                                                                           \
        pthread_t sender;                                                                          \
        received = 0;                                                                              \
        CHECK(pthread_create(&sender, NULL, send_urgent, (void *)pthread_self()) == 0);            \
        CHECK((call) == -1 && errno == EINTR && received == 1);                                    \
        pthread_join(sender, NULL);                                                                \
    } while (0)

static void woken(void) {
    struct epoll_event event;
    handle_without_restart(SIGURG);
    sigprocmask(SIG_BLOCK, &all, NULL);
    CHECK_WOKEN(ppoll(NULL, 0, NULL, &none));
    CHECK_WOKEN(pselect(0, NULL, NULL, NULL, NULL, &none));
    CHECK_WOKEN(epoll_pwait(epoll, &event, 1, -1, &none));
    CHECK_WOKEN(sigsuspend(&none));
    work(0.1);
}

/* The work between two waits is shorter than a period. */
static void suspends_often(void) {
    handle_without_restart(SIGUSR1);
    sigprocmask(SIG_BLOCK, &all, NULL);
    REPEAT_FOR(0.1, {
        SPIN(50000);
        received = 0;
        raise(SIGUSR1);
        CHECK(sigsuspend(&none) == -1 && received == 1);
    });
}

static void interval_timers(void) {
    static const int timers[] = {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF};
    static const int signals[] = {SIGALRM, SIGVTALRM, SIGPROF};
    for (int i = 0; i < 3; i++) {
        struct itimerval every = {{.tv_usec = 10000}, {.tv_usec = 10000}}, seen;
        CHECK(getitimer(timers[i], &seen) == 0 && !timerisset(&seen.it_value));
        CHECK(signal(signals[i], count) == SIG_DFL);
        received = 0;
        const double start = wall_seconds();
        setitimer(timers[i], &every, NULL);
        do
            work(0.04);
        while (received < 3);
        setitimer(timers[i], &(struct itimerval){0}, &seen);
        CHECK(seen.it_interval.tv_usec == 10000 && received <= 200 * (wall_seconds() - start) + 2);
    }
}

static void alarms(void) {
    handle_without_restart(SIGALRM);
    CHECK(alarm(1000) == 0);
    work(0.1);
    CHECK(alarm(0) > 800 && received == 0);
    ualarm(5000, 5000);
    CHECK(pause() == -1 && errno == EINTR && received > 0);
    ualarm(0, 0);
}

static void count_own(int number, siginfo_t *signal, void *context) {
    (void)context;
    CHECK(signal->si_code == SI_TIMER && signal->si_value.sival_int == number);
    received++;
}

/* One of them is just like the sampler's. */
static void posix_timers(void) {
    const int signals[] = {SIGURG, SIGRTMIN};
    for (int i = 0; i < 2; i++) {
        struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                                 .sigev_signo = signals[i],
                                 .sigev_value.sival_int = signals[i]};
        timer_t timer;
        sigaction(signals[i],
                  &(struct sigaction){.sa_sigaction = count_own, .sa_flags = SA_SIGINFO}, NULL);
        CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 10000000}, NULL);
        do
            work(0.1);
        while (received == i);
        timer_delete(timer);
    }
    printf("%d signals\n", received);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"waits", wait_beside_work},
                                                {"waits_with_handler", waits_with_handler},
                                                {"waits_blocked", waits_blocked},
                                                {"waits_in_handler", waits_in_handler},
                                                {"woken", woken},
                                                {"suspends_often", suspends_often},
                                                {"interval_timers", interval_timers},
                                                {"alarms", alarms},
                                                {"posix_timers", posix_timers},
                                                {0}};
    sigemptyset(&none);
    sigfillset(&all);
    sem_init(&never, 0, 0);
    epoll = epoll_create1(0);
    alarm_file = timerfd_create(CLOCK_MONOTONIC, 0);
    return run_harm_scenario(scenarios, argc, argv);
}
