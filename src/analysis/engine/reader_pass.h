// Passes that read each rank with a rank reader. The caller frees what they return.
#ifndef NESTPROF_ANALYSIS_ENGINE_READER_PASS_H
#define NESTPROF_ANALYSIS_ENGINE_READER_PASS_H

#include "analysis/engine/spread.h"

// For each of the query's ranks, the self of every row and then the whole.
double *reader_pass_each_rank(struct rank_reader *reader);

// The spreads of every row's self, then those of every row's total, and last that of the whole.
struct spread *reader_pass_spreads(struct rank_reader *reader);

// Lets the calls of that for these columns share one reading of the cells.
void reader_pass_prepare_spreads(const struct query *query, const struct plan *plan,
                                 const uint32_t *columns, size_t count);

#endif
