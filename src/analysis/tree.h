// Call paths as rows, parent first, children by falling total.
#ifndef NESTPROF_ANALYSIS_TREE_H
#define NESTPROF_ANALYSIS_TREE_H

#include "analysis/listing.h"

struct tree_options {
    bool inverted;
    bool fold_recursion; // a function that calls itself directly is one row
    // Siblings under this fraction of the total, on every rank, become one row called "other".
    double threshold;
};

bool row_is_gathered(const struct row *row); // is such an "other" row

// Starts the listing and fills it.
void list_tree(const struct query *query, struct tree_options options, struct listing *listing);

#endif
