// Chooses and orders the rows of a finished listing. It never changes a number.
#ifndef NESTPROF_ANALYSIS_FILTER_CHOOSE_H
#define NESTPROF_ANALYSIS_FILTER_CHOOSE_H

#include "analysis/engine/listing.h"

// Zero keeps every row in its place.
struct row_choice {
    const char *match, *where, *sort; // as the user wrote them, or NULL
    bool reverse;
    bool whole_branches; // the rows inside a match count as matches
    size_t limit;        // 0 for all
};

// In a tree, a chosen row keeps the rows above it, siblings are sorted among themselves, and a
// limit keeps the rows with the largest totals.
bool choose_rows(struct listing *listing, const struct row_choice *choice, struct error *error);

#endif
