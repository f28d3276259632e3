// Puts a comparison into sentences, and warns where the runs were not alike.
#ifndef NESTPROF_ANALYSIS_COMPARE_DIFF_WORDS_H
#define NESTPROF_ANALYSIS_COMPARE_DIFF_WORDS_H

#include "analysis/compare/diff.h"

void word_diff(struct diff *diff, const struct run *runs, size_t old_count, size_t count,
               bool tree);

#endif
