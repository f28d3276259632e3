// What the timers themselves cost the program.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_TIMER_COST_H
#define NESTPROF_ANALYSIS_DIAGNOSE_TIMER_COST_H

#include "analysis/engine/listing.h"
#include "analysis/engine/query.h"

// Sentences that estimate the cost and name the timers too short to be worth it, or NULL if the
// cost is unknown. The query is of the timers' time, and `hottest` is the report's ranking of
// functions. The caller frees the text.
char *describe_timer_cost(const struct query *query, const struct listing *hottest);

#endif
