// Call paths as rows, parent first, children by falling total.
#ifndef NESTPROF_ANALYSIS_LISTINGS_TREE_H
#define NESTPROF_ANALYSIS_LISTINGS_TREE_H

#include "analysis/engine/listing.h"

static inline double raised_threshold(double threshold) {
    return threshold > 0 ? 3 * threshold : 1e-6;
}

struct tree_options {
    bool end_at_mpi;  // leave out what runs inside counted MPI calls
    size_t most_rows; // unless 0, raises the threshold until no more than these remain
    bool inverted;
    bool fold_recursion; // a function that calls itself directly is one row
    bool values_only;    // rows need only self and total, which saves passes over the ranks
    // Siblings under this fraction of the total, on every rank, become one row called "other".
    double threshold;
};

bool row_is_gathered(const struct row *row); // is such an "other" row
bool tree_has_gathered(const struct listing *tree);

// Starts the listing and fills it.
void list_tree(const struct query *query, struct tree_options options, struct listing *listing);
// The same, and unless `inverse` is NULL the inverted tree too, at its own threshold. That borrows
// names from the listing.
void list_tree_and_inverse(const struct query *query, struct tree_options options,
                           struct listing *listing, double threshold, struct listing *inverse);

#endif
