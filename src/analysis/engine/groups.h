// Says which row each node of a query belongs to, under --by and --no-inline.
#ifndef NESTPROF_ANALYSIS_ENGINE_GROUPS_H
#define NESTPROF_ANALYSIS_ENGINE_GROUPS_H

#include "analysis/engine/listing.h"

struct groups {
    VECTOR(struct label) labels; // by group
    // By node. NO_ID for a node that is no step of its own: its cost goes to the step above it.
    uint32_t *of_node;
    // By node, or NULL: the group of a helper whose self went to its caller, or NO_ID.
    uint32_t *of_helper;
    struct label outside; // for cost with no step above it
};

// With `split_stages`, a timer is one group in each stage. Labels keep their text in the listing.
void groups_assign(struct groups *groups, const struct query *query, bool split_stages,
                   struct listing *listing);
void groups_free(struct groups *groups);

#endif
