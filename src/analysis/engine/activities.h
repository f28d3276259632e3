// Tells the paths on which a program works from those on which it waits.
#ifndef NESTPROF_ANALYSIS_ENGINE_ACTIVITIES_H
#define NESTPROF_ANALYSIS_ENGINE_ACTIVITIES_H

#include "analysis/engine/query.h"
#include "names/activity.h"

#define ACTIVITY_BIT(activity) (1U << (activity))
#define IN_MPI (ACTIVITY_BIT(ACTIVITY_MPI) | ACTIVITY_BIT(ACTIVITY_SETUP))
#define ALL_ACTIVITIES (~0U)
// Computing, in the program or in the kernel.
#define AT_WORK                                                                                    \
    (ACTIVITY_BIT(ACTIVITY_WORK) | ACTIVITY_BIT(ACTIVITY_MEETING) |                                \
     ACTIVITY_BIT(ACTIVITY_ALLOCATING) | ACTIVITY_BIT(ACTIVITY_SYSTEM) |                           \
     ACTIVITY_BIT(ACTIVITY_PAGE_FAULTS))
#define FOR_THREADS                                                                                \
    (ACTIVITY_BIT(ACTIVITY_THREADS) | ACTIVITY_BIT(ACTIVITY_YIELDING) |                            \
     ACTIVITY_BIT(ACTIVITY_JOINING))

// The role of each of the profile's functions in the query's table. The caller frees it.
struct role *roles_of(const struct query *query);

// An enum activity for each node of the query; those that are not among the `wanted` bits count as
// work. It goes by counted calls, by sampled functions, which also serves where nothing was
// counted, and by states. A wait keeps its activity in all that it calls and in every state, so a
// spinning barrier that has lost its core is still a barrier. The caller frees it.
uint8_t *activities_of(const struct query *query, unsigned wanted);

// Drops the nodes of these activities. Returns whether there were any.
bool query_drop_activities(struct query *query, unsigned unwanted);

// Whether the profile has counted MPI calls.
bool has_mpi_calls(const struct profile *profile);

#endif
