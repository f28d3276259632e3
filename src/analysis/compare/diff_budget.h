// What changed in the budget of the wall time, which sees what CPU time does not.
#ifndef NESTPROF_ANALYSIS_COMPARE_DIFF_BUDGET_H
#define NESTPROF_ANALYSIS_COMPARE_DIFF_BUDGET_H

#include "analysis/compare/diff.h"

// Fills the diff's `wall` and `parts`, if every run has a budget.
void diff_budgets(struct diff *diff, const struct run *runs, size_t old_count, size_t count,
                  const struct selection *selection);

#endif
