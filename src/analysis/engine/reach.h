// Applies --under and --exclude to the paths of a query.
#ifndef NESTPROF_ANALYSIS_ENGINE_REACH_H
#define NESTPROF_ANALYSIS_ENGINE_REACH_H

#include "analysis/engine/query.h"

// Fills query->reach, and warns of a pattern that matches nothing.
void mark_reach(struct query *query);

#endif
