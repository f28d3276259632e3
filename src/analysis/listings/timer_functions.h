// Joins samples to a tree of timers.
#ifndef NESTPROF_ANALYSIS_LISTINGS_TIMER_FUNCTIONS_H
#define NESTPROF_ANALYSIS_LISTINGS_TIMER_FUNCTIONS_H

#include "analysis/engine/listing.h"

// Adds under each timer, after its children, the main functions sampled while it was innermost.
// Their time is in `sampled_self` and `sampled_total` alone, since it is on another clock.
void add_timer_functions(struct listing *timers, const struct profile *profile,
                         struct selection selection);

#endif
