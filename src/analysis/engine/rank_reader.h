// Reads one column of a query's table into the rows of a plan, for one rank at a time.
#ifndef NESTPROF_ANALYSIS_ENGINE_RANK_READER_H
#define NESTPROF_ANALYSIS_ENGINE_RANK_READER_H

#include "analysis/engine/crew.h"
#include "analysis/engine/plan.h"

// Borrows the query and the plan. Values are in the metric's unit; samples and calls are counts.
struct rank_reader {
    const struct query *query;
    const struct plan *plan;
    uint32_t column;
    bool longest_thread;  // else threads add up; starts as the metric wants it
    double *self, *total; // by row, after a read
    double whole;         // all the selected data, after a read
    double *node_self, *node_total, *node_given;
    struct crew crew; // opened by the first read that may leave out idle helper threads
};

void rank_reader_open(struct rank_reader *reader, const struct query *query,
                      const struct plan *plan, uint32_t column);
// `series` are those of one rank.
void rank_reader_read(struct rank_reader *reader, const uint32_t *series, size_t series_count);
void rank_reader_close(struct rank_reader *reader);

#endif
