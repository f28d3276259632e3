// The whole job's memory, its limit, and whether it was killed there: see model/job_memory.h.
#ifndef NESTPROF_RUNDIR_FACTS_MEMORY_FACTS_H
#define NESTPROF_RUNDIR_FACTS_MEMORY_FACTS_H

#include "model/profile.h"
#include "rundir/facts/membership.h"

// Once the ranks and the endings are described.
void describe_memory(struct profile *profile, const struct inventory *inventory,
                     const struct membership *membership);

#endif
