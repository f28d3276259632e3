// The views of top, tree and callers, in every output format. Only JSON includes the warnings.
#ifndef NESTPROF_VIEWS_TABLES_LISTING_VIEWS_H
#define NESTPROF_VIEWS_TABLES_LISTING_VIEWS_H

#include "analysis/engine/listing.h"
#include "views/layout/output.h"

void view_top(const struct output *output, const struct listing *listing);
// Text folds the first `trunk` rows, which must form a chain, into one line.
void view_tree(const struct output *output, const struct listing *listing, size_t trunk);
void view_callers(const struct output *output, const struct listing *listing);

#endif
