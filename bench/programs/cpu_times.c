/* Runs a command, and prints "measured COMMAND PARENT": the CPU seconds of the command with its
 * descendants, and those that our parent used meanwhile. Under `nestprof run`, the parent's are the
 * watcher's and the meter's.
 *
 * usage: cpu_times COMMAND... */
#define _GNU_SOURCE
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double parents_seconds(void) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(getppid(), &clock) != 0 || clock_gettime(clock, &used) != 0)
        return __builtin_nan("");
    return used.tv_sec + used.tv_nsec * 1e-9;
}

static double seconds(struct timeval time) {
    return time.tv_sec + time.tv_usec * 1e-6;
}

int main(int argc, char **argv) {
    double before = parents_seconds();
    pid_t child;
    int status;
    struct rusage usage;
    if (argc < 2 || posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0) {
        fprintf(stderr, "cpu_times: %s failed\n", argc < 2 ? "the empty command" : argv[1]);
        return 1;
    }
    printf("\nmeasured %.6f %.6f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime),
           parents_seconds() - before);
    return 0;
}
