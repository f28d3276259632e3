// Makes one profile of several.
#ifndef NESTPROF_MODEL_MERGE_H
#define NESTPROF_MODEL_MERGE_H

#include "model/profile.h"

// Adds a valid profile to `sum`, which starts as profile_new and is filled by this function alone.
// Ranks and threads with equal numbers are one; with `as_rank`, the part becomes the next rank.
// After a failure `sum` is fit only to be freed.
bool profile_merge(struct profile *sum, const struct profile *part, bool as_rank,
                   struct error *error);

#endif
