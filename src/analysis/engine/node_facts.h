// Keeps with a table what follows from its paths alone, since one page asks for it dozens of times.
#ifndef NESTPROF_ANALYSIS_ENGINE_NODE_FACTS_H
#define NESTPROF_ANALYSIS_ENGINE_NODE_FACTS_H

#include "analysis/engine/query.h"

// Allocates an item for each node. Of the query, it may use only the profile, the table, and
// whether the metric is of the heap.
typedef void *node_fact_finder(const struct query *query);

// What the finder returns, or returned before. It belongs to the table.
const void *node_facts(const struct query *query, node_fact_finder *finder);

#endif
