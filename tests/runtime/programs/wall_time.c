/* Spends wall time in known ways, and prints what the kernel's clocks say of it. */
#define _GNU_SOURCE
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    REGION = 4 << 20
};

#define PART 0.3 /* seconds */

static double queue_seconds(void) {
    char text[80] = "";
    int file = open("/proc/thread-self/schedstat", O_RDONLY);
    CHECK(file >= 0 && read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    return 1e-9 * strtod(strchr(text, ' '), NULL);
}

static double system_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (double)usage.ru_stime.tv_sec + 1e-6 * (double)usage.ru_stime.tv_usec;
}

static void report(const char *name, double value) {
    dprintf(STDOUT_FILENO, "%s %.6f\n", name, value);
}

BURNER(compute)

static __attribute__((noinline)) void touch_pages(void) {
    for (double end = thread_seconds() + PART; thread_seconds() < end;) {
        volatile char *memory =
            mmap(NULL, REGION, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(memory != MAP_FAILED);
        for (size_t at = 0; at < REGION; at += PAGE)
            memory[at] = 1;
        munmap((void *)memory, REGION);
    }
}

static __attribute__((noinline)) void write_file(void) {
    static char block[PAGE];
    int file = open("written.dat", O_WRONLY | O_CREAT, 0600);
    for (double end = thread_seconds() + PART; thread_seconds() < end;)
        for (int i = 0; i < 2000; i++)
            CHECK(pwrite(file, block, sizeof block, 0) == sizeof block);
    close(file);
}

/* Also under the wall clock's ticks. */
static __attribute__((noinline)) void nap(void) {
    struct timespec left = {.tv_nsec = (long)(PART * 1e9)};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static void each_kind(void) {
    double start = wall_seconds();
    compute(PART);
    touch_pages();
    write_file();
    nap();
    report("system", system_seconds());
    report("life", wall_seconds() - start);
}

static void *only_nap(void *unused) {
    double start = wall_seconds();
    nap();
    report("napper", wall_seconds() - start);
    return unused;
}

static pthread_barrier_t begun;

static void *wait_for_ever(void *unused) {
    pthread_barrier_wait(&begun);
    for (;;)
        pause();
    return unused;
}

/* The second thread outlives whatever ends the image. */
static void idle_threads(void) {
    double outer = wall_seconds();
    pthread_join(start_thread(only_nap), NULL);
    report("around_napper", wall_seconds() - outer);
    pthread_barrier_init(&begun, NULL, 2);
    start_thread(wait_for_ever);
    pthread_barrier_wait(&begun);
    double start = wall_seconds();
    compute(PART);
    report("waiter", wall_seconds() - start);
    if (!strcmp(arguments[2], "exec"))
        execlp("true", "true", NULL);
    if (!strcmp(arguments[2], "kill"))
        raise(SIGKILL);
}

static void *compete(void *unused) {
    double before = queue_seconds();
    compute(PART);
    report("queue", queue_seconds() - before);
    return unused;
}

static void one_core(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    CHECK(sched_setaffinity(0, sizeof cores, &cores) == 0);
    pthread_t other = start_thread(compete);
    compete(NULL);
    pthread_join(other, NULL);
}

static void call_runtime(const char *name) {
    void (*function)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);
    CHECK(function);
    function();
}

static void between_pauses(void) {
    nap();
    double outer = wall_seconds();
    call_runtime("nestprof_start");
    double inner = wall_seconds();
    compute(PART / 3);
    nap();
    report("inner", wall_seconds() - inner);
    call_runtime("nestprof_stop");
    report("outer", wall_seconds() - outer);
    compute(PART / 3);
    nap();
}

static void write_100_times(void) {
    int file = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 100; i++)
        CHECK(write(file, "0123456789", 10) == 10);
    (void)burn(0.02);
}

static void *write_in_thread(void *unused) {
    write_100_times();
    return unused;
}

/* Prints nothing, so that these are all its writes. */
static void family_writes(void) {
    pid_t child = fork();
    if (child == 0) {
        write_100_times();
        _exit(0);
    }
    await_success(child);
    pthread_join(start_thread(write_in_thread), NULL);
    if (arguments[2])
        execl(arguments[0], arguments[0], arguments[1], NULL);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"each_kind", each_kind},         {"idle_threads", idle_threads},
        {"one_core", one_core},           {"between_pauses", between_pauses},
        {"family_writes", family_writes}, {0}};
    return run_scenario(scenarios, argc, argv);
}
