// A comparison, in every output format and as a page.
#ifndef NESTPROF_VIEWS_TABLES_DIFF_VIEW_H
#define NESTPROF_VIEWS_TABLES_DIFF_VIEW_H

#include "analysis/compare/diff.h"
#include "views/layout/output.h"

// `timers` is the same runs by their timers, beside a comparison of samples; it and `tree` may be
// NULL.
void view_diff(const struct output *output, const struct diff *diff, const struct diff *timers);
void write_diff_page(FILE *stream, const char *title, const struct diff *diff,
                     const struct diff *timers, const struct diff *tree);

#endif
