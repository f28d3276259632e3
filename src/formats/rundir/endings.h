// How a run's program, ranks and children ended.
#ifndef NESTPROF_FORMATS_RUNDIR_ENDINGS_H
#define NESTPROF_FORMATS_RUNDIR_ENDINGS_H

#include "formats/rundir/roster.h"
#include "model/profile.h"

// The roster has at least one rank. Sets the ending, `complete` and warnings.
void describe_endings(struct profile *profile, const struct inventory *inventory,
                      const struct roster *roster);

// The same from a launcher's record alone.
void describe_launch_ending(struct profile *profile, const struct launch_record *launch);

#endif
