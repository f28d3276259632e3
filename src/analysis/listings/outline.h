// The few call paths that say where the cost goes, for a reader with one screen.
#ifndef NESTPROF_ANALYSIS_LISTINGS_OUTLINE_H
#define NESTPROF_ANALYSIS_LISTINGS_OUTLINE_H

#include "analysis/engine/listing.h"

// Starts the listing and fills it with at most `limit` rows of the call tree. Calls that only pass
// their cost on are left out, so a row may lie several calls below its parent.
void list_outline(const struct query *query, size_t limit, struct listing *listing);

// How many leading rows of a tree form a trunk: a chain that nearly all the cost goes through.
// It ends above anything that the selection asks for by name.
size_t trunk_length(const struct listing *tree, const struct selection *selection);

#endif
