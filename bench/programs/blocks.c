// blocks SECONDS IDLE_THREADS NAP_US: computes for a millisecond and naps, in turns, 30 frames
// deep. Prints the CPU seconds that the watcher and the meter, its parent's second and third
// threads, used in each half of the run.
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static unsigned nap_us;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static __attribute__((noinline)) void work(int depth, double until) { // NOLINT(misc-no-recursion)
    if (depth)
        work(depth - 1, until);
    while (!depth && now() < until) {
        for (double end = now() + 0.001; now() < end;)
            continue;
        if (nap_us)
            usleep(nap_us);
    }
    __asm__ volatile("");
}

static void *idle(void *unused) {
    pause();
    return unused;
}

static double parents_seconds(size_t thread) {
    char pattern[64], line[128];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/schedstat", getppid());
    glob_t threads;
    if (glob(pattern, GLOB_NOSORT, NULL, &threads) != 0 || threads.gl_pathc != 3)
        exit(1);
    FILE *file = fopen(threads.gl_pathv[thread], "r");
    if (!file || !fgets(line, sizeof line, file))
        exit(1);
    fclose(file);
    globfree(&threads);
    return 1e-9 * strtod(line, NULL);
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    double seconds = strtod(argv[1], NULL), start = now();
    nap_us = (unsigned)strtoul(argv[3], NULL, 10);
    pthread_t thread;
    for (long i = strtol(argv[2], NULL, 10); i > 0; i--)
        if (pthread_create(&thread, NULL, idle, NULL) != 0)
            return 1;
    work(30, start + seconds / 2);
    double watcher = parents_seconds(1), meter = parents_seconds(2);
    work(30, start + seconds);
    printf("%f %f %f %f\n", watcher, parents_seconds(1) - watcher, meter,
           parents_seconds(2) - meter);
    return 0;
}
