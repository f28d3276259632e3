// What a run used, as counters with the names that `perf stat` gives them.
#ifndef NESTPROF_RUNDIR_FACTS_USAGE_H
#define NESTPROF_RUNDIR_FACTS_USAGE_H

#include "model/profile.h"
#include "rundir/facts/membership.h"

// Call once the ranks have their figures and samples. Also corrects the CPU time of killed ranks.
void describe_usage(struct profile *profile, const struct inventory *inventory,
                    const struct membership *membership);

// A process notes its CPU time less often than it takes samples. `part` is as in part.h.
void raise_cpu_to_samples(struct profile *profile, const struct membership *membership,
                          const struct profile *part);

#endif
