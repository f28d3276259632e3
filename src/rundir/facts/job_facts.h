// The ranks of an MPI job: their figures, and what a reader should know of them.
#ifndef NESTPROF_RUNDIR_FACTS_JOB_FACTS_H
#define NESTPROF_RUNDIR_FACTS_JOB_FACTS_H

#include "model/profile.h"
#include "rundir/facts/membership.h"

// The profile has the membership's ranks. Sets their figures, `complete` and warnings.
void describe_job(struct profile *profile, const struct inventory *inventory,
                  const struct membership *membership);

// Call once the samples are in: they tell whether MPI is linked into the executable.
void explain_missing_counts(struct profile *profile, const struct membership *membership);

// For a run without ranks: says why, if it holds a launcher.
void explain_absent_job(struct profile *profile, const struct inventory *inventory);

#endif
