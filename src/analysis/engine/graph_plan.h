// The plan for a call graph, which has the cost of calls but no whole paths.
#ifndef NESTPROF_ANALYSIS_ENGINE_GRAPH_PLAN_H
#define NESTPROF_ANALYSIS_ENGINE_GRAPH_PLAN_H

#include "analysis/engine/plan.h"

// A row's total is its self and the cost of its calls to other rows. In a cycle that would count
// cost twice, so the total is unknown, except for a row through which alone the cycle is entered.
// `plan` is started, and `rows` is as for plan_by_steps.
void plan_graph(struct plan *plan, const struct query *query, const uint32_t *rows);

#endif
