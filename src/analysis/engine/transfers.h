// Tells the rows whose time covers their transfers from those that only start them.
#ifndef NESTPROF_ANALYSIS_ENGINE_TRANSFERS_H
#define NESTPROF_ANALYSIS_ENGINE_TRANSFERS_H

#include "analysis/engine/listing.h"
#include "analysis/engine/plan.h"

// Sets `only_starts` in the plan's rows of a tree of timers.
void mark_unfinished_transfers(const struct query *query, const struct plan *plan,
                               struct row *rows);

// `amount`, of the row's bytes or reductions, per second of its total; NAN where that is no rate.
double transfer_rate(const struct row *row, double amount);

#endif
