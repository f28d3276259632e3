// What the timers themselves cost the program.
#ifndef NESTPROF_ANALYSIS_TIMER_COST_H
#define NESTPROF_ANALYSIS_TIMER_COST_H

#include "analysis/query.h"

// Sentences that estimate the cost and name the timers too short to be worth it, or NULL if the
// cost is unknown. The query is of the timers' time. The caller frees the text.
char *describe_timer_cost(const struct query *query);

#endif
