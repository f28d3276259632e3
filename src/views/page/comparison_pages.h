// The HTML files of `diff` and `scale`.
#ifndef NESTPROF_VIEWS_PAGE_COMPARISON_PAGES_H
#define NESTPROF_VIEWS_PAGE_COMPARISON_PAGES_H

#include "analysis/compare/diff.h"
#include "analysis/compare/scaling.h"

#include <stdio.h>

// `timers` and `tree` may be NULL.
void write_diff_page(FILE *stream, const char *title, const struct diff *diff,
                     const struct diff *timers, const struct diff *tree);
void write_scaling_page(FILE *stream, const char *title, const struct scaling *scaling);

#endif
