// The instruction mix of hot rows: what the processor did at the samples in their own code, with
// what was inlined into it. The samples of all chosen ranks are pooled.
#ifndef NESTPROF_ANALYSIS_ENGINE_MIX_H
#define NESTPROF_ANALYSIS_ENGINE_MIX_H

#include "analysis/engine/listing.h"
#include "analysis/engine/plan.h"

// The rows are those of measure_rows. Also says in the listing what the profile lacks for it.
void measure_mix(const struct query *query, const struct plan *plan, struct row *rows,
                 struct listing *listing);

// "97% of its floating point is packed, mostly in 256 bits; ...", or NULL if nothing is known. The
// caller frees it.
char *mix_in_words(const struct mix *mix);

// For a user who has asked for the mix: adds a warning that says why rows lack it, if any do.
void warn_of_unknown_mix(struct listing *listing);

#endif
