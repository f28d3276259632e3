// Tells the rows of a ranking that work from those that only wait.
#ifndef NESTPROF_ANALYSIS_ENGINE_WAITING_ROWS_H
#define NESTPROF_ANALYSIS_ENGINE_WAITING_ROWS_H

#include "analysis/engine/listing.h"
#include "analysis/engine/plan.h"

// Sets `waits` in the plan's rows, which have their labels and numbers. MPI's calls become ROW_MPI.
void mark_waiting_rows(const struct query *query, const struct plan *plan, struct row *rows);

#endif
