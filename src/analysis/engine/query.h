// A selection resolved against one profile: its table, ranks, threads and paths.
#ifndef NESTPROF_ANALYSIS_ENGINE_QUERY_H
#define NESTPROF_ANALYSIS_ENGINE_QUERY_H

#include "analysis/engine/selection.h"
#include "model/profile.h"

enum reach {
    REACH_DROPPED,
    REACH_ON_THE_WAY, // leads to chosen nodes; its own cost is left out
    REACH_CHOSEN,
};

struct query_rank {
    const struct rank *rank;
    struct {
        uint32_t *items;
        size_t count;
    } series; // of the chosen threads
};

// Borrows the profile and the selection.
struct query {
    const struct profile *profile;
    const struct selection *selection;
    const struct table *table;
    uint32_t metric;
    enum statistic statistic;        // never STAT_DEFAULT
    VECTOR(struct query_rank) ranks; // by rising number
    uint32_t *series;                // those of all ranks
    uint8_t *reach;                  // an enum reach for each node
    bool filters_paths;
    bool of_lead_threads; // each rank has only the thread that speaks for it
    bool reduced;         // the file has figures over its ranks, and no rank has a series
    bool timed;           // the table is of timers, not of stack frames
    VECTOR(char *) warnings;
};

// Whether the first metric is sampled, and no cell that this process holds has a sample. The
// timers are then the default.
bool lacks_own_samples(const struct profile *profile);

// Talks to no team mate. After a failure, closing is needless but harmless.
bool query_open(struct query *query, const struct profile *profile,
                const struct selection *selection, struct error *error);
void query_close(struct query *query);

// The function's name as the selection wants it shown and matched.
const char *query_name(const struct query *query, const struct function *function);

static inline const struct metric *query_metric(const struct query *query) {
    return &query->profile->metrics.items[query->metric];
}

// The column that gives a metric's values, or NO_ID if the query's table lacks the metric.
uint32_t query_column(const struct query *query, uint32_t metric);

// A cell's value in the unit of the query's metric, whose column this must be.
static inline double query_cell(const struct query *query, const struct series *series, size_t cell,
                                uint32_t column) {
    return series->values.items[cell * query->table->columns.count + column] *
           query_metric(query)->scale;
}

#endif
