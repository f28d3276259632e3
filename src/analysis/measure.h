// Gives the rows of a plan their numbers. Values are added up within each rank and only then
// reduced over ranks, since the maximum of a sum is not the sum of maxima.
#ifndef NESTPROF_ANALYSIS_MEASURE_H
#define NESTPROF_ANALYSIS_MEASURE_H

#include "analysis/listing.h"
#include "analysis/plan.h"

// One value over the ranks seen so far. Zero has seen none.
struct spread {
    double sum, min, max;
    uint32_t min_rank, max_rank;
    uint32_t ranks, ranks_present;
};

void spread_add(struct spread *spread, double value, uint32_t rank);
double spread_reduce(const struct spread *spread, enum statistic statistic);
// Sets the row's total and its extremes.
void spread_into_row(const struct spread *spread, enum statistic statistic, struct row *row);

// Returns one row for each of the plan's, without labels; the caller frees them. Also sets the
// listing's total and samples.
struct row *measure_rows(const struct query *query, const struct plan *plan,
                         struct listing *listing);

// The same with only self, total and its spread, which is quicker.
struct row *measure_values(const struct query *query, const struct plan *plan, double *whole);

// Whether a row has nothing to show on any chosen rank.
bool row_is_empty(const struct row *row);

#endif
