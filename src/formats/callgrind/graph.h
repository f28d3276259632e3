// The nodes and cells of a callgrind file's table, which nothing else may add to meanwhile.
// A file gives one function at a time. Small maps for each stay in the processor's cache, where
// those of the whole profile would miss it three times a line.
#ifndef NESTPROF_FORMATS_CALLGRIND_GRAPH_H
#define NESTPROF_FORMATS_CALLGRIND_GRAPH_H

#include "formats/foreign.h"

// Zero but for the profile and the table is new.
struct callgrind_graph {
    struct profile *profile;
    struct table *table;
    VECTOR(struct graph_function) functions;
    uint32_t current;                      // the function that was asked about last
    VECTOR(struct first_cell) first_cells; // by node
};

uint32_t callgrind_place(struct callgrind_graph *graph, uint32_t function, text_id file,
                         uint32_t line);
// `place` is the node of a place in `caller`.
uint32_t callgrind_call(struct callgrind_graph *graph, uint32_t caller, uint32_t place,
                        uint32_t callee);
double *callgrind_cell(struct callgrind_graph *graph, uint32_t series, uint32_t node);
void callgrind_graph_free(struct callgrind_graph *graph);

#endif
