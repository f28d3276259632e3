// How a run's program, ranks and children ended.
#ifndef NESTPROF_RUNDIR_FACTS_ENDINGS_H
#define NESTPROF_RUNDIR_FACTS_ENDINGS_H

#include "model/profile.h"
#include "rundir/facts/membership.h"

// The membership has at least one rank. Sets the ending, `complete` and warnings.
void describe_endings(struct profile *profile, const struct inventory *inventory,
                      const struct membership *membership);

// The same from a launcher's record alone.
void describe_launch_ending(struct profile *profile, const struct launch_record *launch);

#endif
