#include "views/layout/chart.h"

#include "base/buffer.h"

#include <math.h>
#include <string.h>

enum {
    LEVELS = 8,
    COLUMNS_PER_MARK = 12, // at least
};

static bool locale_takes_blocks(void) {
    static const char *const settings[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *locale = getenv(settings[i]);
        if (locale && *locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

char *chart_line(const struct output *output, const double *values, size_t count, double full) {
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char plain[] = " .,:-=+*#";
    bool markdown = output->format == FORMAT_MARKDOWN, blocks = markdown || locale_takes_blocks();
    struct buffer line = {0};
    buffer_add_text(&line, "");
    for (size_t i = 0; i < count; i++) {
        double height = values[i] / full * LEVELS;
        size_t level = height > 0.1 ? (size_t)fmin(fmax(round(height), 1), LEVELS) : 0;
        if (markdown && !level) // where blanks would collapse
            buffer_add_text(&line, "·");
        else if (blocks)
            buffer_add_text(&line, bars[level]);
        else
            buffer_add_char(&line, plain[level]);
    }
    return buffer_take(&line);
}

// The first of 1, 2 and 5 times a power of ten that is no less.
static double round_step(double least) {
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

char *chart_axis(double start, double end, size_t columns) {
    double per_column = (end - start) / (double)columns, least = per_column * COLUMNS_PER_MARK;
    double unit = least > 1800 ? 3600 : least > 30 ? 60 : 1;
    const char *unit_name = unit > 60 ? "h" : unit > 1 ? "min" : "s";
    double step = unit * round_step(least / unit), first = ceil(start / step);
    struct buffer line = {0};
    buffer_add_text(&line, "");
    for (size_t mark = 0; mark <= columns / COLUMNS_PER_MARK; mark++) {
        double moment = (first + (double)mark) * step, column = (moment - start) / per_column;
        if (!(column >= 0 && column < (double)columns))
            break;
        while ((double)line.size + 1 <= column)
            buffer_add_char(&line, ' ');
        buffer_printf(&line, "|%g %s", moment / unit, unit_name);
    }
    return buffer_take(&line);
}
