// What one rank's records cannot tell: who came last to each sampled collective, and how much data
// the rank received. Joining them takes every rank, and every member of a team.
#ifndef NESTPROF_ANALYSIS_PARALLEL_ARRIVALS_H
#define NESTPROF_ANALYSIS_PARALLEL_ARRIVALS_H

#include "analysis/engine/query.h"
#include "model/lateness.h"

// One collective, over the ranks that kept it.
struct arrival {
    double key;
    double shortest_ns; // which is that of the rank that came last
    double weight;      // the highest, as all must have kept it
    double longest_ns, most_work_ns;
    uint32_t last_rank, ranks;
};

struct arrivals {
    VECTOR(struct arrival) list;
    struct id_map by_key;
    double *received_bytes;  // by rank of the query, from other ranks' sends
    double collective_bytes; // the most that collectives which are not sampled may bring one rank
};

// The query must have all ranks.
void arrivals_join(struct arrivals *arrivals, const struct query *query);
void arrivals_free(struct arrivals *arrivals);

// NULL unless all its members kept it.
const struct arrival *arrival_of(const struct arrivals *arrivals, const struct meeting *meeting);

#endif
