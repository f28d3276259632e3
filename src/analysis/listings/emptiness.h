// Tells a file that holds nothing to show from a choice that leaves nothing.
#ifndef NESTPROF_ANALYSIS_LISTINGS_EMPTINESS_H
#define NESTPROF_ANALYSIS_LISTINGS_EMPTINESS_H

#include "analysis/engine/listing.h"

// Fails, with the cause, for another tool's file in which nothing has a cost. A run of our own may
// yet get some, and says itself why it has none. A sampler's whole file without a sample is a true
// answer, and gets a warning instead.
bool need_costs(struct profile *profile, struct error *error);

// The same for a ranking that is empty though nothing was selected.
bool need_rows(const struct query *query, const struct listing *ranking, struct error *error);

#endif
