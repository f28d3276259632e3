/* Uses the sampler's signal, and checks that it behaves as it does without a sampler. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <errno.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/signalfd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

WORKER(work)

static volatile sig_atomic_t received;
static sigset_t all, urgent;

static void count(int number) {
    (void)number;
    received++;
}

static int is_blocked(void) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, SIGURG);
}

static void handles(void) {
    CHECK(signal(SIGURG, count) == SIG_DFL);
    work(0.1);
    CHECK(received == 0);
    raise(SIGURG);
    kill(getpid(), SIGURG);
    CHECK(received == 2);
    CHECK(signal(SIGURG, SIG_DFL) == count);
}

static void handles_once(void) {
    struct sigaction action = {.sa_handler = count, .sa_flags = SA_RESETHAND};
    sigaction(SIGURG, &action, NULL);
    raise(SIGURG);
    raise(SIGURG);
    sigaction(SIGURG, NULL, &action);
    CHECK(received == 1 && action.sa_handler == SIG_DFL);
    work(0.1);
}

static void resets(void) {
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work(0.1);
}

static void ignores_and_blocks_across_exec(void) {
    if (!arguments[2]) {
        signal(SIGURG, SIG_IGN);
        sigprocmask(SIG_BLOCK, &urgent, NULL);
        execl(arguments[0], arguments[0], arguments[1], "again", NULL);
    }
    CHECK(signal(SIGURG, SIG_IGN) == SIG_IGN && is_blocked());
    work(0.1);
}

static void blocks(void) {
    signal(SIGURG, count);
    sigprocmask(SIG_BLOCK, &all, NULL);
    work(0.1);
    sigset_t pending;
    sigpending(&pending);
    CHECK(is_blocked() && !sigismember(&pending, SIGURG));
    raise(SIGURG);
    sigpending(&pending);
    CHECK(received == 0 && sigismember(&pending, SIGURG));
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    CHECK(received == 1 && !is_blocked());
    work(0.1);
}

static void *await_signal(void *unused) {
    CHECK(is_blocked());
    work(0.1);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = 20000000}) == -1 &&
          errno == EAGAIN);
    kill(getpid(), SIGURG);
    siginfo_t signal;
    CHECK(sigwaitinfo(&all, &signal) == SIGURG && signal.si_pid == getpid());
    work(0.1);
    return unused;
}

static void waits(void) {
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_join(start_thread(await_signal), NULL);
}

static void suspends(void) {
    sigset_t open;
    signal(SIGURG, count);
    sigprocmask(SIG_BLOCK, &urgent, &open);
    raise(SIGURG);
    CHECK(sigsuspend(&open) == -1 && errno == EINTR && received == 1 && is_blocked());
    work(0.1);
}

static void reads_descriptor(void) {
    struct signalfd_siginfo signal;
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    int descriptor = signalfd(-1, &urgent, SFD_NONBLOCK);
    work(0.1);
    CHECK(read(descriptor, &signal, sizeof signal) == -1);
    kill(getpid(), SIGURG);
    CHECK(read(descriptor, &signal, sizeof signal) > 0 && signal.ssi_code == SI_USER);
}

static void jumps(void) {
    static sigjmp_buf place;
    signal(SIGURG, count);
    if (!sigsetjmp(place, 1)) {
        sigprocmask(SIG_BLOCK, &all, NULL);
        siglongjmp(place, 1);
    }
    raise(SIGURG);
    CHECK(received == 1 && !is_blocked());
    work(0.1);
}

static void handles_by(sighandler_t (*set)(int, sighandler_t)) {
    CHECK(set(SIGURG, count) == SIG_DFL);
    work(0.04);
    CHECK(received == 0 && raise(SIGURG) == 0 && received == 1);
    printf("handler %s\n", set(SIGURG, SIG_DFL) == count ? "kept" : "reset");
    received = 0;
}

sighandler_t bsd_signal(int number, sighandler_t handler);

static void handles_in_old_ways(void) {
    handles_by(sigset);
    handles_by(bsd_signal);
    handles_by(sysv_signal);
    handles_by(ssignal);
}

static void blocks_in_old_ways(void) {
    CHECK(sigignore(SIGURG) == 0 && sigset(SIGURG, SIG_HOLD) == SIG_IGN && is_blocked());
    work(0.04);
    CHECK(sigset(SIGURG, count) == SIG_HOLD && !is_blocked());
    CHECK(sighold(SIGURG) == 0 && is_blocked() && sighold(-1) == -1 && errno == EINVAL);
    work(0.04);
    CHECK(sigrelse(SIGURG) == 0 && !is_blocked());
    int before = sigblock(~0);
    work(0.04);
    printf("%x %x\n", before, sigsetmask(before));
    CHECK(!is_blocked() && received == 0);
}

static void resets_for_ever(void) {
    REPEAT_FOR(0.1, {
        for (int number = 1; number < NSIG; number++) {
            sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
            signal(number, SIG_DFL);
        }
        SPIN(100000);
    });
}

static void handles_all(void) {
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = count, .sa_mask = all}, NULL);
    work(0.1);
    CHECK(received == 0);
}

static sem_t answered;
static volatile sig_atomic_t finished;

static void answer(int number) {
    count(number);
    sem_post(&answered);
}

static void *ask_repeatedly(void *thread) {
    for (int asked = 1; !finished; asked++) {
        struct timespec deadline = {.tv_sec = time(NULL) + 20};
        CHECK(pthread_kill((pthread_t)thread, SIGURG) == 0);
        CHECK(sem_timedwait(&answered, &deadline) == 0 && received == asked);
    }
    return NULL;
}

/* Each signal arrives once, though some meet a tick on the way. */
static void sends(void) {
    pthread_t asker;
    sem_init(&answered, 0, 0);
    signal(SIGURG, answer);
    CHECK(pthread_create(&asker, NULL, ask_repeatedly, (void *)pthread_self()) == 0);
    REPEAT_FOR(0.2, SPIN(100000));
    finished = 1;
    pthread_join(asker, NULL);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"handles", handles},
        {"handles_once", handles_once},
        {"resets", resets},
        {"ignores_and_blocks_across_exec", ignores_and_blocks_across_exec},
        {"blocks", blocks},
        {"waits", waits},
        {"suspends", suspends},
        {"reads_descriptor", reads_descriptor},
        {"jumps", jumps},
        {"sends", sends},
        {"handles_in_old_ways", handles_in_old_ways},
        {"blocks_in_old_ways", blocks_in_old_ways},
        {"resets_for_ever", resets_for_ever},
        {"handles_all", handles_all},
        {0}};
    sigfillset(&all);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    return run_harm_scenario(scenarios, argc, argv);
}
