#include "cli/console/terminal.h"

#include "base/clock.h"
#include "base/quantity.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    NARROWEST = 40,
    WITHOUT_TERMINAL = 120
};

static size_t width_of(FILE *stream) {
    struct winsize window;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    if (width <= 0)
        width = ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
    if (width <= 0)
        return WITHOUT_TERMINAL;
    return width < NARROWEST ? NARROWEST : (size_t)width;
}

size_t terminal_height(FILE *stream) {
    struct winsize window;
    return ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 ? window.ws_row : 0;
}

bool can_redraw(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && !strcmp(terminal, "dumb"));
}

static bool shows_colour(FILE *stream) {
    const char *no_colour = getenv("NO_COLOR");
    return can_redraw(stream) && !(no_colour && *no_colour);
}

struct output output_to(FILE *stream) {
    return (struct output){
        .stream = stream, .width = width_of(stream), .colour = shows_colour(stream)};
}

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
