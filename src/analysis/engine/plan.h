// Says which nodes add up to which rows. Every view is one plan, measured rank by rank.
#ifndef NESTPROF_ANALYSIS_ENGINE_PLAN_H
#define NESTPROF_ANALYSIS_ENGINE_PLAN_H

#include "analysis/engine/query.h"

struct plan {
    size_t row_count;
    // By node: the row that takes the node's value, or NO_ID.
    uint32_t *self_row, *total_row, *calls_row;
    // A row whose total is its self, as it stands for cost that lies in no other row; or NO_ID.
    uint32_t outside_row;
    // If set, by row: a row's total is instead its self plus the totals of the rows that name it
    // here. Parents come first.
    const uint32_t *row_parent;
    // Set where the table is no tree.
    bool *total_unknown; // by row
    bool *within_cycle;  // by node of a graph: a call that leads back to its caller
};

void plan_start(struct plan *plan, const struct query *query); // with no node in any row
void plan_free(struct plan *plan);

// `rows` is by node, and NO_ID where a node is no step. Gives each node's self to the nearest step
// at or above it, or to a new outside row; and gives calls and totals to the node's own row.
void plan_by_steps(struct plan *plan, const struct query *query, const uint32_t *rows,
                   size_t row_count);

// Counts a row's total once per path, however often recursion meets the row on it.
void plan_count_once(struct plan *plan, const struct query *query);

#endif
