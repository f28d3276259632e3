// Computes until shortly before the end of `run --delay`, sleeps through it, and works. Prints the
// wall time since that end, and the CPU time of the work. With an argument it forks first.
#include "burn.h"
#include "nestprof.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double date(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static __attribute__((noinline)) void set_up(double until) {
    while (date() < until)
        burn(0.005);
}

static __attribute__((noinline)) void nap(double until) {
    while (date() < until)
        usleep(100000);
}

static __attribute__((noinline)) double work(void) {
    return burn(0.25);
}

int main(int argc, char **argv) {
    (void)argv;
    double end_of_delay = strtod(getenv("NESTPROF_DELAY_UNTIL") ?: "0", NULL) * 1e-9;
    double start = date() > end_of_delay ? date() : end_of_delay; // on a busy machine
    pid_t child = argc > 1 ? fork() : 0;
    nestprof_begin("all");
    set_up(end_of_delay - 0.2);
    nap(end_of_delay + 0.4);
    double cpu = work();
    nestprof_end("all");
    if (child > 0)
        waitpid(child, NULL, 0);
    printf("%f %f\n", date() - start, cpu);
    return 0;
}
