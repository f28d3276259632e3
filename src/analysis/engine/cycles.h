// Finds the cycles of a directed graph.
#ifndef NESTPROF_ANALYSIS_ENGINE_CYCLES_H
#define NESTPROF_ANALYSIS_ENGINE_CYCLES_H

#include <stddef.h>
#include <stdint.h>

struct arc {
    uint32_t from, to;
};

// For each vertex, one vertex that stands for all those on a cycle with it. The caller frees them.
uint32_t *find_cycles(size_t vertex_count, const struct arc *arcs, size_t arc_count);

#endif
