// Lets an MPI call stand for all that runs inside it, in the place that it has on the stack.
#ifndef NESTPROF_ANALYSIS_ENGINE_MPI_ENTRIES_H
#define NESTPROF_ANALYSIS_ENGINE_MPI_ENTRIES_H

#include "analysis/engine/groups.h"

// These do nothing but to sampled stacks that are grouped by function, and leave every total as it
// is. The groups of the calls become ROW_MPI.

// Does no more than that.
void groups_mark_mpi(struct groups *groups, const struct query *query);

// Takes the frames inside each counted call out of their groups, so that its paths end there.
void groups_end_at_mpi(struct groups *groups, const struct query *query);

#endif
