// A Python function is shown with the line that has most of its cost.
#ifndef NESTPROF_ANALYSIS_ENGINE_MAIN_LINES_H
#define NESTPROF_ANALYSIS_ENGINE_MAIN_LINES_H

#include "analysis/engine/listing.h"
#include "analysis/engine/plan.h"

// Sets the line in the labels of the plan's rows, which have been measured. With `by_self`, the
// cost of what a function calls decides only if it has next to none of its own.
void mark_main_lines(const struct query *query, const struct plan *plan, bool by_self,
                     struct row *rows);

#endif
