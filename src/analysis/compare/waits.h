// The waits of several runs, by the user's function that waited. They are those that a program has
// of its own: for files, sleep, locks, children and the GPU.
#ifndef NESTPROF_ANALYSIS_COMPARE_WAITS_H
#define NESTPROF_ANALYSIS_COMPARE_WAITS_H

#include "analysis/compare/runs.h"
#include "names/activity.h"

#define PART_BIT(part) (1U << (part))
#define OWN_WAITS                                                                                  \
    (PART_BIT(PART_IO) | PART_BIT(PART_SLEEP) | PART_BIT(PART_LOCK) | PART_BIT(PART_CHILD) |       \
     PART_BIT(PART_GPU))

// Adds to each function's value number `run` its seconds in these PART_BITs, on the working thread
// of a rank that has most of them, and over ranks by `statistic`. With `off_cpu`, without what
// samples of CPU time already hold. Does nothing for a profile without states.
void add_waits(const struct profile *profile, const struct selection *selection, unsigned parts,
               bool off_cpu, enum statistic statistic, struct alignment *alignment, size_t run);

#endif
