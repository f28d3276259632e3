// survivor ENDING [SECONDS]: works, then waits in a timer and prints "PID WORK_SECONDS SINCE",
// where SINCE is when the wait began, on the monotonic clock. After SECONDS of waiting it ends as
// named. Built with -DWITH_MPI, only the last rank does so, and the others wait for it in a
// barrier.
#include "scenario.h"

#include <nestprof.h>
#include <poll.h>
#include <signal.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static __attribute__((noinline)) double work(void) {
    return burn(0.05);
}

static void sleep_for_ever(void) {
    for (;;)
        pause();
}

static void crash(void) {
    static int *volatile nowhere;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

static volatile int bottom = -1;

static __attribute__((noinline)) int descend(int depth) {
    volatile char frame[4096];
    frame[0] = (char)depth;
    return depth == bottom ? 0 : descend(depth + 1) + frame[0];
}

static void overflow(void) {
    descend(0);
}

static void leave_at_once(void) {
    _exit(3);
}

static void do_nothing(int number) {
    (void)number;
}

static void leave_from_handler(int number) {
    _exit(number);
}

static void raise_again(int number) {
    raise(number);
}

static void handle(int number, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, seen;
    CHECK(sigaction(number, &action, &seen) == 0 && seen.sa_handler == SIG_DFL);
    CHECK(sigaction(number, NULL, &seen) == 0 && seen.sa_handler == handler);
}

static void handler_exits(void) {
    handle(SIGTERM, leave_from_handler, 0);
    raise(SIGTERM);
}

static void handler_raises(void) {
    handle(SIGTERM, raise_again, SA_RESETHAND);
    raise(SIGTERM);
}

static void handler_of_crash_returns(void) {
    handle(SIGSEGV, do_nothing, SA_RESETHAND);
    crash();
}

static void handler_of_abort_returns(void) {
    handle(SIGABRT, do_nothing, 0);
    abort();
}

static void outlive_sigterm(void) {
    handle(SIGTERM, do_nothing, 0);
    raise(SIGTERM);
    sleep_for_ever();
}

static void die_in_sigsuspend(void) {
    sigset_t term, before;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, &before);
    raise(SIGTERM);
    sigsuspend(&before);
}

static void end_main_thread(void) {
    NESTPROF_END("wait");
    NESTPROF_END("whole");
    pthread_exit(NULL);
}

#ifdef WITH_MPI
static void abort_job(void) {
    MPI_Abort(MPI_COMM_WORLD, 7);
}
#endif

static const struct scenario endings[] = {{"sleep", sleep_for_ever},
                                          {"crash", crash},
                                          {"overflow", overflow},
                                          {"abort", abort},
                                          {"_exit", leave_at_once},
                                          {"handler_exits", handler_exits},
                                          {"handler_raises", handler_raises},
                                          {"handler_of_crash_returns", handler_of_crash_returns},
                                          {"handler_of_abort_returns", handler_of_abort_returns},
                                          {"outlive_sigterm", outlive_sigterm},
                                          {"die_in_sigsuspend", die_in_sigsuspend},
                                          {"end_main_thread", end_main_thread},
#ifdef WITH_MPI
                                          {"MPI_Abort", abort_job},
#endif
                                          {0}};

int main(int argc, char **argv) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifdef WITH_MPI
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#endif
    NESTPROF_BEGIN("whole");
    NESTPROF_BEGIN("work");
    double seconds = work();
    NESTPROF_END("work");
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    NESTPROF_BEGIN("wait");
    printf("%d %f %f\n", getpid(), seconds, wall_seconds());
    fflush(stdout);
#ifdef WITH_MPI
    if (rank != size - 1)
        MPI_Barrier(MPI_COMM_WORLD);
#endif
    poll(NULL, 0, argc > 2 ? (int)(1000 * strtod(argv[2], NULL)) : 0);
    return run_scenario(endings, argc, argv);
}
