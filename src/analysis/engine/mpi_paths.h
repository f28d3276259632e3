// Tells the time that a rank works from the time that it spends in MPI.
#ifndef NESTPROF_ANALYSIS_ENGINE_MPI_PATHS_H
#define NESTPROF_ANALYSIS_ENGINE_MPI_PATHS_H

#include "analysis/engine/query.h"

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,
    ACTIVITY_SETUP, // MPI's start-up and shutdown
};

// An enum activity for each node of the query. It goes by counted MPI calls, and by the names of
// sampled functions, which also serves where nothing was counted. The caller frees it.
uint8_t *activities_of(const struct query *query);

// Leaves the query with work alone.
void query_drop_mpi(struct query *query);

// Drops the samples of pool threads that yield in a loop while they wait for work, as OpenBLAS's
// do. Returns whether there were any.
bool query_drop_yielding(struct query *query);

// Whether the profile has counted MPI calls.
bool has_mpi_calls(const struct profile *profile);

#endif
