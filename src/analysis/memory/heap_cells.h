// Reads the cells of the heap's table, and tells steady growth from a jump.
#ifndef NESTPROF_ANALYSIS_MEMORY_HEAP_CELLS_H
#define NESTPROF_ANALYSIS_MEMORY_HEAP_CELLS_H

#include "analysis/engine/query.h"

// Bytes, and seconds since the run began.
struct heap_amounts {
    double peak, at_end, allocated, mapped;
    double peak_variance, at_end_variance, allocated_variance;
    double growth, growth_held; // the second is what is left of it at the end
    double growth_steps, growth_began, growth_ended;
    bool growth_is_sampled;
};

void heap_amounts_add(struct heap_amounts *sum, const struct heap_amounts *more);

// Of `heap-peak`, whatever metric and grouping the selection has. The query borrows `of_heap`.
bool query_open_heap(struct query *query, const struct profile *profile,
                     const struct selection *selection, struct selection *of_heap,
                     struct error *error);

struct heap_reader {
    const struct query *query;
    uint32_t peak, at_end, allocated, mapped; // columns, or NO_ID
    uint32_t peak_variance, at_end_variance, allocated_variance;
    uint32_t high, highs, first_high, last_high, high_area;
    struct id_map threads; // by rank and number
};

struct heap_reader heap_reader_open(const struct query *query);
void heap_reader_close(struct heap_reader *reader);

// The first thread of the process that a series belongs to.
uint32_t heap_leader_of(const struct heap_reader *reader, uint32_t series);
struct heap_amounts heap_cell(const struct heap_reader *reader, const struct series *series,
                              size_t cell, const struct process_heap *process);

#endif
