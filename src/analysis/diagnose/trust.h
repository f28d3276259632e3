// Reasons to doubt a profile that only its numbers reveal.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_TRUST_H
#define NESTPROF_ANALYSIS_DIAGNOSE_TRUST_H

#include "analysis/engine/listing.h"
#include "analysis/listings/overview.h"

// Adds warnings to a whole flat listing: missing symbols, cut stacks, too few samples.
void warn_of_doubts(const struct profile *profile, const struct overview *overview,
                    struct listing *top);

#endif
