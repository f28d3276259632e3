// A value over ranks, from each rank's own value or from a file that has reduced them already.
#ifndef NESTPROF_ANALYSIS_ENGINE_SPREAD_H
#define NESTPROF_ANALYSIS_ENGINE_SPREAD_H

#include "analysis/engine/listing.h"
#include "analysis/engine/rank_reader.h"

// Zero has seen no rank. NAN is unknown.
struct spread {
    double sum, min, max, min_rank, max_rank;
    double ranks, ranks_present;
};

void spread_add(struct spread *spread, double value, uint32_t rank);
void spreads_add(struct spread *spreads, const double *values, size_t count, uint32_t rank);
void spread_join(struct spread *spread, const struct spread *later); // of ranks that come later
double spread_reduce(const struct spread *spread, enum statistic statistic);
// Sets the row's total and its extremes.
void spread_into_row(const struct spread *spread, enum statistic statistic, struct row *row);

struct column_spread {
    struct spread *self, *total; // by row, in one allocation
    struct spread whole;
};

struct column_spread spread_of_reader(struct rank_reader *reader); // and closes the rank reader
struct column_spread spread_of_column(const struct query *query, const struct plan *plan,
                                      uint32_t column);
void column_spread_free(struct column_spread *spread);

#endif
