/* Spends time in known places. */
#define _GNU_SOURCE
#include "scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <threads.h>

BURNER(first)
BURNER(second)
BURNER(in_thread)
BURNER(in_child)

static void *named_worker(void *unused) {
    pthread_setname_np(pthread_self(), "worker");
    in_thread(0.5);
    return unused;
}

static void split(void) {
    pthread_t thread = start_thread(named_worker);
    first(0.5);
    pid_t child = fork();
    if (child == 0) {
        in_child(0.5);
        _exit(0);
    }
    second(0.7);
    pthread_join(thread, NULL);
    await_success(child);
    report_usage();
}

static void *brief_worker(void *unused) {
    burn(0.00005);
    return unused;
}

static void short_threads(void) {
    for (int i = atoi(arguments[2]); i > 0; i--)
        pthread_join(start_thread(brief_worker), NULL);
    report_usage();
}

static int c11_worker(void *unused) {
    in_thread(0.3);
    return unused ? 0 : -7;
}

static void c11_thread(void) {
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, c11_worker, NULL) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
}

static __attribute__((noinline)) void descend(int depth) {
    if (depth > 0)
        descend(depth - 1);
    else
        first(0.3);
    __asm__ volatile("");
}

static void deep(void) {
    descend(atoi(arguments[2]));
}

/* Each bit of `path` chooses a call site, so that new stacks keep coming. */
static __attribute__((noinline)) void wander(unsigned long path, int depth) {
    if (depth == 0) {
        for (int step = 0; step < 100000; step++)
            __asm__ volatile("");
    } else if (path & 1) {
        wander(path >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        wander(path >> 1, depth - 1);
        __asm__ volatile("nop; nop");
    }
}

static void many_paths(void) {
    if (arguments[2]) {
        rlim_t size = (rlim_t)atoi(arguments[2]);
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size}) == 0);
    }
    for (unsigned long i = 1; i % 1000 || thread_seconds() < 0.5; i++)
        wander(i * 6364136223846793005UL, 60);
    report_usage();
}

static __attribute__((noinline)) void read_zeros(void) {
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    double start = thread_seconds();
    while (thread_seconds() - start < 0.3)
        for (int i = 0; i < 1000; i++)
            CHECK(read(zeros, buffer, sizeof buffer) > 0);
    dprintf(STDOUT_FILENO, "%s %.6f\n", __func__, thread_seconds() - start);
}

static void system_time(void) {
    read_zeros();
    first(0.3);
    report_usage();
}

static void blocked_behind_libc(void) {
    unsigned long all = ~0UL, before;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    first(0.3);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    second(0.3);
}

static __attribute__((noinline)) void doze(void) {
    struct timespec left = {.tv_nsec = 300000000};
    double start = wall_seconds();
    while (nanosleep(&left, &left) != 0)
        continue;
    printf("doze %.6f\n", wall_seconds() - start);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"split", split},
                                                {"short_threads", short_threads},
                                                {"c11_thread", c11_thread},
                                                {"deep", deep},
                                                {"many_paths", many_paths},
                                                {"system_time", system_time},
                                                {"blocked_behind_libc", blocked_behind_libc},
                                                {"doze", doze},
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
