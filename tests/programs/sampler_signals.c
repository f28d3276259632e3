/* Uses the sampler's signal, and checks that it behaves as it does without a sampler. */
#define _GNU_SOURCE
#include "scenario.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/signalfd.h>

BURNER(work)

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
    work(0.3);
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
    work(0.3);
}

static void resets(void) {
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work(0.3);
}

static void ignores_and_blocks_across_exec(void) {
    if (!arguments[2]) {
        signal(SIGURG, SIG_IGN);
        sigprocmask(SIG_BLOCK, &urgent, NULL);
        execl(arguments[0], arguments[0], arguments[1], "again", NULL);
    }
    CHECK(signal(SIGURG, SIG_IGN) == SIG_IGN && is_blocked());
    work(0.3);
}

static void blocks(void) {
    signal(SIGURG, count);
    sigprocmask(SIG_BLOCK, &all, NULL);
    work(0.3);
    sigset_t pending;
    sigpending(&pending);
    CHECK(is_blocked() && !sigismember(&pending, SIGURG));
    raise(SIGURG);
    sigpending(&pending);
    CHECK(received == 0 && sigismember(&pending, SIGURG));
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    CHECK(received == 1 && !is_blocked());
    work(0.2);
}

static void *await_signal(void *unused) {
    CHECK(is_blocked());
    work(0.2);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = 20000000}) == -1 &&
          errno == EAGAIN);
    kill(getpid(), SIGURG);
    siginfo_t signal;
    CHECK(sigwaitinfo(&all, &signal) == SIGURG && signal.si_pid == getpid());
    work(0.2);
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
    work(0.3);
}

static void reads_descriptor(void) {
    struct signalfd_siginfo signal;
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    int descriptor = signalfd(-1, &urgent, SFD_NONBLOCK);
    work(0.3);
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
    work(0.3);
}

static void work_on_stack(int number) {
    stack_t stack;
    sigaltstack(NULL, &stack);
    CHECK(number == SIGUSR1 && stack.ss_flags == SS_ONSTACK);
    work(0.2);
}

static void own_stack(void) {
    stack_t seen, mine = {.ss_size = (size_t)atoi(arguments[2])};
    mine.ss_sp = malloc(mine.ss_size);
    CHECK(sigaltstack(&mine, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == mine.ss_sp &&
          seen.ss_size == mine.ss_size);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_on_stack, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    free(mine.ss_sp);
    work(0.2);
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
        {"own_stack", own_stack},
        {0}};
    sigfillset(&all);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    return run_scenario(scenarios, argc, argv);
}
