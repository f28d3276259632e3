#include "cli/console/progress.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "cli/console/terminal.h"

#define PATIENCE 0.2 // seconds of work before the first bar, and between bars

enum {
    BAR_WIDTH = 20
};

static double latest, waited;
static bool shown;

static bool is_due(void) {
    double now = 1e-9 * (double)clock_ns(CLOCK_MONOTONIC);
    waited += latest > 0 ? now - latest : 0;
    latest = now;
    if (waited < PATIENCE)
        return false;
    waited = 0;
    return true;
}

void progress_show(const char *doing, uint64_t done, uint64_t size) {
    if (done == size) {
        if (shown)
            fputs("\r\033[K", stderr);
        shown = false;
        latest = 0;
        return;
    }
    if (!is_due() || !can_redraw(stderr))
        return;
    shown = true;
    double share = done < size ? (double)done / (double)size : 1;
    if (size)
        fprintf(stderr, "\r%s [%-*.*s] %3.0f%%\033[K", doing, BAR_WIDTH, (int)(share * BAR_WIDTH),
                "####################", 100 * share);
    else
        fprintf(stderr, "\r%s %s\033[K", doing, in_bytes((double)done).text);
}
