#include "cli/terminal.h"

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

static bool shows_colour(FILE *stream) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(no_colour && *no_colour) &&
           !(terminal && !strcmp(terminal, "dumb"));
}

struct output output_to(FILE *stream) {
    return (struct output){
        .stream = stream, .width = width_of(stream), .colour = shows_colour(stream)};
}
