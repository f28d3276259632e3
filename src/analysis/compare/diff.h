// What changed between two sets of runs.
#ifndef NESTPROF_ANALYSIS_COMPARE_DIFF_H
#define NESTPROF_ANALYSIS_COMPARE_DIFF_H

#include "analysis/compare/runs.h"
#include "names/activity.h"

// Means over the runs of each side. NAN is unknown.
struct change {
    struct label label;
    uint32_t depth;
    double old, new, delta; // self; in a tree, and where files have no self, total
    double self_delta;
    double noise; // the smallest significant change
    bool significant;
    double old_calls, new_calls;
    double from_calls, from_speed; // the parts of delta due to more calls, and to slower ones
};

// As a fraction of the old value; not finite without one.
static inline double change_relative(const struct change *change) {
    return change->delta / change->old;
}

// Of the budget, in seconds.
struct part_change {
    enum budget_part part;
    double old, new, delta;
    bool significant;
    const char *name; // of the function that has most of a significant change in a wait, or NULL
};

struct diff_options {
    bool tree;
    double threshold; // in a tree, as a fraction of the larger total
    bool by_size;     // the threshold is on a branch's size, and not on its change
};

// Borrows the profiles.
struct diff {
    struct change whole;
    VECTOR(struct change) changes;
    // One row for each change worth showing, largest first. Its `position` is the index of the
    // change, `self` is delta and `total` the new value. It also holds the metric and the warnings.
    struct listing listing;
    bool of_totals; // rows overlap, and do not add up
    struct part_change wall;
    VECTOR(struct part_change) parts; // every one, or none if a run has no budget
    VECTOR(const char *) sentences;
    struct alignment alignment;
};

// The first `old_count` runs are the old side. On failure there is nothing to free.
bool diff_runs(struct diff *diff, const struct run *runs, size_t old_count, size_t count,
               const struct selection *selection, struct diff_options options, struct error *error);
void diff_free(struct diff *diff);

// Whether it is a significant rise of over that fraction.
bool change_exceeds(const struct change *change, double fraction);

#endif
