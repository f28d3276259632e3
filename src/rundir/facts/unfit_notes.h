// Tells of the programs that a run started without the runtime, since they could not load it.
#ifndef NESTPROF_RUNDIR_FACTS_UNFIT_NOTES_H
#define NESTPROF_RUNDIR_FACTS_UNFIT_NOTES_H

#include "model/profile.h"
#include "rundir/files/inventory.h"

#define UNFIT_WARNING_START "Some programs ran unrecorded"

// Adds one warning for them all, if there are any.
void describe_unfit_programs(struct profile *profile, const struct inventory *inventory);

#endif
