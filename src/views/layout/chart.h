// Small charts of one line each, over a shared axis of time.
#ifndef NESTPROF_VIEWS_LAYOUT_CHART_H
#define NESTPROF_VIEWS_LAYOUT_CHART_H

#include "views/layout/output.h"

// A character for each value, as high as its share of `full`. NAN and 0 are blank. Text is in ASCII
// unless the locale takes UTF-8. The caller frees what these return.
char *chart_line(const struct output *output, const double *values, size_t count, double full);

// Moments from `start` to `end` seconds, each beginning under its column of such a line.
char *chart_axis(double start, double end, size_t columns);

#endif
