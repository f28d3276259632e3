// Spends 0.6 s outside the run queue on small writes, in the way that its argument names. Prints
// the seconds that it measured, and its calls.
#include "burn.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long calls;

static double seconds_off_the_queue(void) {
    char text[128] = "", *queued;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    if (!file || !fgets(text, sizeof text, file) || !(queued = strchr(text, ' ')))
        exit(1);
    fclose(file);
    return wall_seconds() - 1e-9 * strtod(queued, NULL);
}

static __attribute__((noinline)) void write_log(int descriptor) {
    char line[64] = "x";
    for (int i = 0; i < 100; i++)
        calls += pwrite(descriptor, line, sizeof line, 0) > 0;
}

static __attribute__((noinline)) void print_log(FILE *stream) {
    rewind(stream);
    for (int i = 0; i < 100; i++)
        calls += fputs("sixteen letters\n", stream) >= 0 && !fflush(stream);
}

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    int descriptor = open("log", O_WRONLY | O_CREAT | (strcmp(way, "sync") ? 0 : O_DSYNC), 0600);
    FILE *stream = fdopen(descriptor, "w");
    double start = seconds_off_the_queue();
    while (seconds_off_the_queue() - start < 0.6)
        for (int i = strcmp(way, "sync") ? 0 : 49; i < 50; i++)
            strcmp(way, "stdio") ? write_log(descriptor) : print_log(stream);
    printf("%f %ld\n", seconds_off_the_queue() - start, calls);
    return fclose(stream) || fflush(stdout);
}
