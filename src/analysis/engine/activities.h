// Tells the paths on which a program works from those on which it waits.
#ifndef NESTPROF_ANALYSIS_ENGINE_ACTIVITIES_H
#define NESTPROF_ANALYSIS_ENGINE_ACTIVITIES_H

#include "analysis/engine/query.h"
#include "names/activity.h"

#define ACTIVITY_BIT(activity) (1U << (activity))
#define IN_MPI (ACTIVITY_BIT(ACTIVITY_MPI) | ACTIVITY_BIT(ACTIVITY_SETUP))

// An enum activity for each node of the query; those that are not among the `wanted` bits count as
// work. It goes by counted calls, and by sampled functions, which also serves where nothing was
// counted. The caller frees it.
uint8_t *activities_of(const struct query *query, unsigned wanted);

// Drops the nodes of these activities. Returns whether there were any.
bool query_drop_activities(struct query *query, unsigned unwanted);

// Whether the profile has counted MPI calls.
bool has_mpi_calls(const struct profile *profile);

#endif
