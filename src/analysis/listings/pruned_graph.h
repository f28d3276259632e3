// The part of a call graph that fits in a picture: where the cost is, and where it divides.
#ifndef NESTPROF_ANALYSIS_LISTINGS_PRUNED_GRAPH_H
#define NESTPROF_ANALYSIS_LISTINGS_PRUNED_GRAPH_H

#include "analysis/listings/calls.h"

struct pruning {
    size_t most_nodes;
    double threshold; // the least fraction of the total for a function
};

#define USUAL_PRUNING ((struct pruning){.most_nodes = 24, .threshold = 0.005})

struct graph_edge {
    uint32_t caller, callee; // rows of the listing
    bool bridges;            // it goes through functions that were left out
    double flow;             // NAN where the profile cannot tell
    double weight;           // the flow or else a guess at it: for drawing, never for reading
};

struct pruned_graph {
    struct listing listing;          // a row for each node, and a count of those left out
    VECTOR(struct graph_edge) edges; // by falling weight
    size_t edges_left_out;           // between the nodes that were kept
    VECTOR(const char *) trunk;      // the calls that lead to the first row, folded into it
    struct call_graph calls;         // the whole, that it was cut from
};

// The query must pass need_calls. The graph borrows its profile.
void pruned_graph_build(struct pruned_graph *graph, const struct query *query,
                        struct pruning pruning);
void pruned_graph_free(struct pruned_graph *graph);

#endif
