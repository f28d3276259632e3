// The run as a whole: what it was, what it used and how it ended.
#ifndef NESTPROF_FORMATS_RUNDIR_RUN_FACTS_H
#define NESTPROF_FORMATS_RUNDIR_RUN_FACTS_H

#include "formats/rundir/inventory.h"
#include "model/profile.h"

// The inventory has at least one image. Sets facts, the rank's figures, `complete` and warnings.
void describe_run(struct profile *profile, uint32_t rank, const struct inventory *inventory);

// How long an image is known to have lived after its timers last noted the time.
double unseen_ns(const struct inventory *inventory, const struct image *image);

// The command as an arena has it, for a run that left no launch record.
void describe_command(struct profile *profile, const struct arena_command *command);

#endif
