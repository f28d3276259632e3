/* Threads that start, block signals and end in every way. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

WORKER(work)

/* Only where the runtime is loaded. */
static void time_nothing(const char *name) {
    void (*begin)(const char *) = dlsym(RTLD_DEFAULT, "nestprof_begin");
    void (*end)(const char *) = dlsym(RTLD_DEFAULT, "nestprof_end");
    if (begin && end) {
        begin(name);
        end(name);
    }
}

static sem_t done;
static sigset_t all;

static void *brief(void *unused) {
    SPIN(30000);
    return unused;
}

static void short_threads(void) {
    for (int left = atoi(arguments[2]); left > 0; left -= 4) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++)
            threads[i] = start_thread(brief);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
}

/* Descriptors are given out lowest first, whatever a new thread is doing. */
static void descriptors(void) {
    int lowest = dup(STDIN_FILENO);
    close(lowest);
    for (int i = 0; i < 300; i++) {
        pthread_t thread = start_thread(brief);
        for (int turn = 0; turn < 200; turn++)
            CHECK(dup(STDIN_FILENO) == lowest && close(lowest) == 0);
        pthread_join(thread, NULL);
    }
}

static void *works(void *unused) {
    work(0.1);
    return unused;
}

static void *blocks_and_works(void *unused) {
    sigset_t seen;
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    work(0.1);
    CHECK(sigpending(&seen) == 0 && sigisemptyset(&seen));
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &seen) == 0 && sigismember(&seen, SIGURG));
    return unused;
}

static void blocked(void) {
    pthread_join(start_thread(blocks_and_works), NULL);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_join(start_thread(works), NULL);
}

static int take_by_sigwait(void) {
    int number;
    CHECK(sigwait(&all, &number) == 0);
    return number;
}

static int take_by_signalfd(void) {
    struct signalfd_siginfo signal;
    int descriptor = signalfd(-1, &all, 0);
    CHECK(read(descriptor, &signal, sizeof signal) == sizeof signal);
    close(descriptor);
    return (int)signal.ssi_signo;
}

static __attribute__((noinline)) void *takes_signals(void *unused) {
    int (*take)(void) = strcmp(arguments[1], "sigwait") == 0 ? take_by_sigwait : take_by_signalfd;
    REPEAT_FOR(0.15, {
        SPIN(200000);
        kill(getpid(), SIGUSR1);
        CHECK(take() == SIGUSR1);
    });
    return unused;
}

static void signal_thread(void) {
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_t thread = start_thread(takes_signals);
    work(0.1);
    pthread_join(thread, NULL);
}

static void count_cleanup(void *count) {
    ++*(int *)count;
}

static __attribute__((noinline)) void spin_for_ever(int asynchronous) {
    if (asynchronous)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;) {
        SPIN(20000);
        if (!asynchronous)
            pthread_testcancel();
    }
}

static void *awaits_cancellation(void *cleanups) {
    pthread_cleanup_push(count_cleanup, cleanups);
    sem_post(&done);
    spin_for_ever(strcmp(arguments[2], "asynchronous") == 0);
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancelled(void) {
    int cleanups = 0;
    for (int i = 0; i < 100; i++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, awaits_cancellation, &cleanups) == 0);
        sem_wait(&done);
        usleep(20 * (unsigned)i);
        pthread_cancel(thread);
        CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
    printf("%d cleanups\n", cleanups);
    work(0.1);
}

/* A sample is no cancellation point. */
static void *works_while_cancelled(void *reached) {
    pthread_cancel(pthread_self());
    *(double *)reached = burn(0.1);
    pthread_testcancel();
    return NULL;
}

static void cancellation_pending(void) {
    pthread_t thread;
    double seconds = 0;
    CHECK(pthread_create(&thread, NULL, works_while_cancelled, &seconds) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && seconds > 0);
    report("works_while_cancelled", seconds);
}

/* Leaves far less room than the kernel needs to deliver a signal. */
static __attribute__((noinline)) void spin_at_bottom(const char *bottom) {
    volatile char *filling =
        __builtin_alloca((size_t)((char *)__builtin_frame_address(0) - bottom) - 256);
    filling[0] = 1;
    SPIN(10000000);
}

static void *fills_stack(void *seconds) {
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &size);
    while ((*(double *)seconds = thread_seconds()) < 0.1)
        spin_at_bottom(bottom);
    return NULL;
}

static void minimal_stack(void) {
    pthread_attr_t minimal;
    pthread_t thread;
    double seconds;
    pthread_attr_init(&minimal);
    pthread_attr_setstacksize(&minimal, PTHREAD_STACK_MIN);
    CHECK(pthread_create(&thread, &minimal, fills_stack, &seconds) == 0);
    pthread_join(thread, NULL);
    report("spin_at_bottom", seconds);
}

static void *endless(void *unused) {
    spin_for_ever(0);
    return unused;
}

static void *breeds(void *unused) {
    for (;;)
        pthread_join(start_thread(brief), NULL);
    return unused;
}

static void alive_at_exit(void) {
    pthread_detach(start_thread(endless));
    pthread_detach(start_thread(breeds));
    work(0.1);
}

static void *works_after_main(void *main_thread) {
    pthread_join((pthread_t)main_thread, NULL);
    work(0.1);
    return NULL;
}

static void main_exits_first(void) {
    pthread_t thread;
    atexit(finish_scenario);
    CHECK(pthread_create(&thread, NULL, works_after_main, (void *)pthread_self()) == 0);
    pthread_exit(NULL);
}

/* Runs on a thread that libc started for itself. */
static void notified(union sigval unused) {
    (void)unused;
    report("[unsampled]", burn(0.05));
    pthread_join(start_thread(works), NULL);
    sem_post(&done);
}

static void libc_threads(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = notified};
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    CHECK(sem_wait(&done) == 0);
    char byte;
    struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY),
                            .aio_buf = &byte,
                            .aio_nbytes = 1,
                            .aio_sigevent = event};
    CHECK(aio_read(&request) == 0 && sem_wait(&done) == 0 && aio_return(&request) == 1);
}

/* libc passes each change of identity to every thread by a signal. */
static void changes_identity(void) {
    pthread_t thread = start_thread(works);
    time_nothing("before the changes");
    while (pthread_tryjoin_np(thread, NULL) == EBUSY) {
        CHECK(setgid(getgid()) == 0);
        usleep(500);
    }
}

/* Once its threads are started, it has the kernel kill it for any other. */
static void forbids_threads(void) {
    pthread_join(start_thread(brief), NULL);
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clone, 1, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clone3, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_GET_SECCOMP) == 0) /* a second filter, in a container, cannot be told */
        CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    for (int i = 0; i < 500; i++) { /* so that the profile has to grow */
        char name[16];
        snprintf(name, sizeof name, "timer %d", i);
        time_nothing(name);
    }
    work(0.1);
}

static void *takes_memory_after_main(void *main_thread) {
    const size_t size = 30 << 20;
    pthread_join((pthread_t)main_thread, NULL);
    volatile char *memory = malloc(size);
    for (size_t at = 0; at < size; at += 1024)
        memory[at] = 1;
    free((void *)memory);
    return NULL;
}

static void grows_after_main(void) {
    pthread_t thread;
    work(0.05);
    CHECK(pthread_create(&thread, NULL, takes_memory_after_main, (void *)pthread_self()) == 0);
    pthread_exit(NULL);
}

/* What pthread_kill says of an ended thread depends on the glibc that its caller was built for. */
static void probes_ended_thread(void) {
    void *library = dlopen(arguments[2], RTLD_NOW);
    CHECK(library);
    int (*old_probe)(pthread_t) = (int (*)(pthread_t))dlsym(library, "old_probe");
    pthread_t thread = start_thread(works);
    while (old_probe(thread) != ESRCH)
        usleep(5000);
    printf("%d\n", pthread_kill(thread, 0));
}

static void openmp(void) {
    int count = 0;
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(3) reduction(+ : count)
        {
            work(0.05);
            count++;
        }
    }
    printf("%d shares\n", count);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"short_threads", short_threads},
                                                {"descriptors", descriptors},
                                                {"blocked", blocked},
                                                {"sigwait", signal_thread},
                                                {"signalfd", signal_thread},
                                                {"cancelled", cancelled},
                                                {"cancellation_pending", cancellation_pending},
                                                {"minimal_stack", minimal_stack},
                                                {"alive_at_exit", alive_at_exit},
                                                {"main_exits_first", main_exits_first},
                                                {"libc_threads", libc_threads},
                                                {"changes_identity", changes_identity},
                                                {"probes_ended_thread", probes_ended_thread},
                                                {"forbids_threads", forbids_threads},
                                                {"grows_after_main", grows_after_main},
                                                {"openmp", openmp},
                                                {0}};
    sem_init(&done, 0, 0);
    sigfillset(&all);
    return run_harm_scenario(scenarios, argc, argv);
}
