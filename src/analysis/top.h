// The flat ranking: one row for each function, timer or other group.
#ifndef NESTPROF_ANALYSIS_TOP_H
#define NESTPROF_ANALYSIS_TOP_H

#include "analysis/listing.h"

// Starts the listing, and fills it by falling self.
void list_top(const struct query *query, struct listing *listing);

// Orders rows by falling self, and sets their position and running sum.
void rank_rows(struct listing *listing);

#endif
