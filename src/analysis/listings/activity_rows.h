// The cost of each part of the budget, for --by activity.
#ifndef NESTPROF_ANALYSIS_LISTINGS_ACTIVITY_ROWS_H
#define NESTPROF_ANALYSIS_LISTINGS_ACTIVITY_ROWS_H

#include "analysis/engine/listing.h"

// Adds the rows to a started listing. As in any listing, the threads of a rank add up.
void list_activities(const struct query *query, struct listing *listing);

#endif
