// The tree of groups that a query's paths become once their nodes are grouped.
#ifndef NESTPROF_ANALYSIS_ENGINE_PATHS_H
#define NESTPROF_ANALYSIS_ENGINE_PATHS_H

#include "analysis/engine/groups.h"
#include "analysis/engine/plan.h"

// A row of the plan is a path; the outside row is the last.
struct paths {
    VECTOR(uint32_t) parent;      // by row; less than the row, or NO_ID at the top
    VECTOR(uint32_t) group;       // by row; NO_ID for the outside row
    VECTOR(uint32_t) first_below; // by row; this and the map only while the paths are found
    struct id_map row_of;
    struct plan plan;
    bool cut_short; // an inverted tree grew too large, and lacks its deepest levels
};

// With `fold_recursion`, a function that calls itself directly is one step.
void paths_from_callers(struct paths *paths, const struct query *query, const struct groups *groups,
                        bool fold_recursion);
// Paths that start where the cost is, and lead to the callers. One that has under `threshold` of
// the total is not followed further.
void paths_from_leaves(struct paths *paths, const struct query *query, const struct paths *forward,
                       double threshold);
void paths_free(struct paths *paths);

#endif
