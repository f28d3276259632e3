#include "cli/progress.h"

#include "base/quantity.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE 0.2 // seconds before the first bar, and between bars

enum {
    BAR_WIDTH = 20
};

static double due;
static bool shown;

void progress_show(uint64_t bytes_done, uint64_t size) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    if (due > 0 && now < due)
        return;
    bool first = due == 0;
    due = now + PATIENCE;
    if (first || !isatty(STDERR_FILENO))
        return;
    shown = true;
    double share = bytes_done < size ? (double)bytes_done / (double)size : 1;
    int filled = (int)(share * BAR_WIDTH);
    if (size)
        fprintf(stderr, "\rReading [%-*.*s] %3.0f%%\033[K", BAR_WIDTH, filled,
                "####################", 100 * share);
    else
        fprintf(stderr, "\rReading %s\033[K", in_bytes((double)bytes_done).text);
}

void progress_clear(void) {
    if (shown)
        fputs("\r\033[K", stderr);
    shown = false;
    due = 0;
}
