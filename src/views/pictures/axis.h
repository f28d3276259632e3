// An axis of a plot: round limits, ticks, and where a value lies between them.
#ifndef NESTPROF_VIEWS_PICTURES_AXIS_H
#define NESTPROF_VIEWS_PICTURES_AXIS_H

#include "base/quantity.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    AXIS_MOST_TICKS = 16
};

struct axis {
    double low, high;
    bool logarithmic;
    double ticks[AXIS_MOST_TICKS];
    size_t tick_count;
};

// Each covers the values given, which are positive and finite.
struct axis axis_from_zero(double most);
struct axis axis_of_powers(double least, double most, double base);

double axis_fraction(const struct axis *axis, double value); // 0 at `low`, 1 at `high`
struct quantity axis_label(double value);                    // "0.25", "1,024", "2.5M"

#endif
