// Gives the rows of a plan their numbers. Values are added up within each rank and only then
// reduced over ranks, since the maximum of a sum is not the sum of maxima.
#ifndef NESTPROF_ANALYSIS_ENGINE_MEASURE_H
#define NESTPROF_ANALYSIS_ENGINE_MEASURE_H

#include "analysis/engine/spread.h"

// Returns one row for each of the plan's, without labels; the caller frees them. Also sets the
// listing's total and samples.
struct row *measure_rows(const struct query *query, const struct plan *plan,
                         struct listing *listing);

// The same with only self, total and its spread, which is quicker.
struct row *measure_values(const struct query *query, const struct plan *plan, double *whole);

// What most rows of a large plan are needed for, in a tenth of the memory.
struct flow {
    double total, calls; // as in a row
    bool empty;          // as by row_is_empty
};

struct flow *measure_flows(const struct query *query, const struct plan *plan); // the caller frees

struct row row_of_spread(const struct column_spread *spread, size_t index,
                         enum statistic statistic); // one such row

// Whether a row has nothing to show on any chosen rank.
bool row_is_empty(const struct row *row);

#endif
