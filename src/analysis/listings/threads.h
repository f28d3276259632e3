// The cost of each thread.
#ifndef NESTPROF_ANALYSIS_LISTINGS_THREADS_H
#define NESTPROF_ANALYSIS_LISTINGS_THREADS_H

#include "analysis/engine/listing.h"
#include "analysis/engine/rank_reader.h"

// Adds a row for each thread number to a started listing.
void list_threads(const struct query *query, struct listing *listing);

// Of one thread's chosen paths. The first is NAN for a column that is NO_ID.
double sum_of_cells(const struct query *query, const struct series *series, uint32_t column);
double value_of_series(struct rank_reader *reader, uint32_t series);

#endif
