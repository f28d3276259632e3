// The cost of each thread.
#ifndef NESTPROF_ANALYSIS_LISTINGS_THREADS_H
#define NESTPROF_ANALYSIS_LISTINGS_THREADS_H

#include "analysis/engine/listing.h"

// Adds a row for each thread number to a started listing.
void list_threads(const struct query *query, struct listing *listing);

#endif
