// Makes the cells of the table of samples from the timeline, one rank at a time.
#ifndef NESTPROF_MODEL_WINDOW_CELLS_H
#define NESTPROF_MODEL_WINDOW_CELLS_H

#include "model/profile.h"

// Replaces the table's series and columns. The profile's metrics must be the sampler's alone.
void cells_from_timeline(struct profile *profile, struct table *table);

#endif
