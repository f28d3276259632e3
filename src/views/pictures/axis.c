#include "views/pictures/axis.h"

#include <math.h>
#include <stdio.h>

#define ROUNDING 1e-9 // a value this close to a tick needs no further one

enum {
    LINEAR_STEPS = 6,
    POWER_STEPS = 8
};

struct axis axis_from_zero(double most) {
    double rough = most / LINEAR_STEPS, decade = pow(10, floor(log10(rough)));
    double lead = rough / decade - ROUNDING;
    double step = decade * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
    struct axis axis = {.tick_count = 1};
    while (axis.high < most * (1 - ROUNDING) && axis.tick_count < AXIS_MOST_TICKS) {
        axis.high = step * (double)axis.tick_count;
        axis.ticks[axis.tick_count++] = axis.high;
    }
    return axis;
}

struct axis axis_of_powers(double least, double most, double base) {
    double first = floor(log(least) / log(base) + ROUNDING);
    double last = fmax(first + 1, ceil(log(most) / log(base) - ROUNDING));
    double stride = ceil((last - first) / POWER_STEPS);
    struct axis axis = {.low = pow(base, first), .high = pow(base, last), .logarithmic = true};
    for (size_t i = 0; i < AXIS_MOST_TICKS && first + stride * (double)i <= last; i++)
        axis.ticks[axis.tick_count++] = pow(base, first + stride * (double)i);
    return axis;
}

double axis_fraction(const struct axis *axis, double value) {
    return axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                             : (value - axis->low) / (axis->high - axis->low);
}

struct quantity axis_label(double value) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    if (value >= 1000 && fmod(round(value), 100) != 0)
        return in_count(value);
    size_t prefix = 0;
    for (; value >= 999.5 && prefix + 1 < sizeof prefixes / sizeof *prefixes; prefix++)
        value /= 1000;
    struct quantity label;
    snprintf(label.text, sizeof label.text, "%g%s", value, prefixes[prefix]);
    return label;
}
