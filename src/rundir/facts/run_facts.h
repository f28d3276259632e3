// The run as a whole: what it was, what it used and how it ended.
#ifndef NESTPROF_RUNDIR_FACTS_RUN_FACTS_H
#define NESTPROF_RUNDIR_FACTS_RUN_FACTS_H

#include "model/profile.h"
#include "rundir/facts/membership.h"

// The membership has at least one rank. Adds its ranks, and sets facts, `complete` and warnings.
void describe_run(struct profile *profile, const struct inventory *inventory,
                  const struct membership *membership);

// For a run that has ended and has no arenas: sets its facts, date and ending.
void describe_launch(struct profile *profile, const struct launch_record *launch);

// Seconds, over the ranks whose figure is known.
double cpu_of_ranks(const struct profile *profile);

// When an image was last known alive, on its own host's monotonic clock.
double last_known_ns(const struct inventory *inventory, const struct image *image);

// How long an image is known to have lived after its timers last noted the time.
double unseen_ns(const struct inventory *inventory, const struct image *image);

// Names the program as an arena has it, and the command too unless a launch record did.
void describe_command(struct profile *profile, const struct arena_command *command);

#endif
