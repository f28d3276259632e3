#include "cli/console/terminal.h"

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
