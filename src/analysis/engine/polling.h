// Finds the code that polls MPI in a loop, where a nap is a way of waiting for another rank.
#ifndef NESTPROF_ANALYSIS_ENGINE_POLLING_H
#define NESTPROF_ANALYSIS_ENGINE_POLLING_H

#include "analysis/engine/query.h"
#include "names/activity.h"

// For each node of the query, whether the user's function that it is in calls MPI_Test, MPI_Iprobe
// or the like, or was called by one that does. `roles` is by function. The caller frees it.
bool *nodes_between_polls(const struct query *query, const struct role *roles);

#endif
