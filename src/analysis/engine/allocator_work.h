// Tells the paths on which the allocator works.
#ifndef NESTPROF_ANALYSIS_ENGINE_ALLOCATOR_WORK_H
#define NESTPROF_ANALYSIS_ENGINE_ALLOCATOR_WORK_H

#include "analysis/engine/query.h"
#include "names/allocators.h"

// An enum allocator_work for each node of the query's tree. The caller frees it.
uint8_t *allocator_work_by_node(const struct query *query);

#endif
