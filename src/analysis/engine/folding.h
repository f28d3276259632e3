// Folds the frames that a user did not write, and would not know, into the call that led to them.
#ifndef NESTPROF_ANALYSIS_ENGINE_FOLDING_H
#define NESTPROF_ANALYSIS_ENGINE_FOLDING_H

#include "analysis/engine/groups.h"

// Applies the selection's `folding` to groups of sampled functions. It leaves the total of every
// frame that stays as it is.
void groups_fold(struct groups *groups, const struct query *query, struct listing *listing);

// Whether one of the expression's alternatives finds a name among the internals of MPI and OpenMP,
// and none elsewhere, so that folding would hide what was asked for.
bool names_an_internal(const struct query *query, const char *expression);

#endif
