// Tells of the programs that a run started without the runtime, since they could not load it.
#ifndef NESTPROF_FORMATS_RUNDIR_UNFIT_NOTES_H
#define NESTPROF_FORMATS_RUNDIR_UNFIT_NOTES_H

#include "formats/rundir/inventory.h"
#include "model/profile.h"

#define UNFIT_WARNING_START "Some programs ran unrecorded"

// Adds one warning for them all, if there are any.
void describe_unfit_programs(struct profile *profile, const struct inventory *inventory);

#endif
