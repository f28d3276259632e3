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
void spread_set_sum(struct spread *spread, double sum); // NAN makes the rest unknown too
void spread_join(struct spread *spread, const struct spread *later); // of ranks that come later
double spread_reduce(const struct spread *spread, enum statistic statistic);
// The largest magnitude among that and the extremes.
double spread_size(const struct spread *spread, enum statistic statistic);
// Sets the row's total and its extremes.
void spread_into_row(const struct spread *spread, enum statistic statistic, struct row *row);

// One rank's values are kept as they are, since a spread is seven times as large.
struct column_spread {
    struct spread whole;
    size_t row_count;
    struct spread *of_rows; // every self and then every total, or NULL for one rank
    double *own_self, *own_total;
    uint32_t own_rank;
};

struct spread spread_of_self(const struct column_spread *spread, size_t row);
struct spread spread_of_total(const struct column_spread *spread, size_t row);
double reduced_self(const struct column_spread *spread, size_t row, enum statistic statistic);
double reduced_total(const struct column_spread *spread, size_t row, enum statistic statistic);

struct column_spread spread_of_reader(struct rank_reader *reader); // and closes the rank reader
struct column_spread spread_of_column(const struct query *query, const struct plan *plan,
                                      uint32_t column);
void column_spread_free(struct column_spread *spread);

#endif
