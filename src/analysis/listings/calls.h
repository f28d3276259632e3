// Who calls whom, and how much flows through each call.
#ifndef NESTPROF_ANALYSIS_LISTINGS_CALLS_H
#define NESTPROF_ANALYSIS_LISTINGS_CALLS_H

#include "analysis/engine/groups.h"
#include "analysis/engine/measure.h"

struct call {
    uint32_t caller, callee; // groups
    uint32_t row;            // in the graph's plan
    bool within_cycle;       // of a call graph, which then cannot give the flow
    struct flow flow;        // its total counts a recursive call once per path
};

struct call_graph {
    struct groups groups;
    struct row *functions; // by group
    VECTOR(struct call) calls;
    struct plan by_call;
};

// Keeps its text in a started listing, and sets that listing's total.
void call_graph_build(struct call_graph *graph, const struct query *query, struct listing *listing);
void call_graph_free(struct call_graph *graph);

// Starts the listing and gives it a row for each match, by falling total, with its callers and
// then its callees one level down. Fails if nothing matches.
bool list_callers(const struct query *query, const struct pattern *pattern, struct listing *listing,
                  struct error *error);

#endif
