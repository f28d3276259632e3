// Finds the functions or timers in which a rank works more than the mean rank. Time in MPI is left
// out, so the place where others wait is never blamed.
#ifndef NESTPROF_ANALYSIS_PARALLEL_BLAME_H
#define NESTPROF_ANALYSIS_PARALLEL_BLAME_H

#include "analysis/engine/paths.h"
#include "analysis/engine/rank_reader.h"
#include "analysis/parallel/lead_threads.h"

struct cause {
    struct label label;
    uint32_t rank;
    uint32_t group;        // by which its blame knows the label
    double excess;         // over the mean of all ranks; a rank's causes add up to its whole excess
    double total, mean;    // of the function, on the rank and over all ranks
    enum budget_part part; // of which the excess is most; PART_COUNT without states
};

struct causes {
    VECTOR(struct cause) list;
};

struct blame;

// NULL if the profile cannot answer the selection. Labels keep their text in `texts`. With
// `leads`, one for each rank, only those threads count; else the work of all does.
struct blame *blame_new(const struct profile *profile, struct selection selection,
                        const struct lead_thread *leads, struct listing *texts);
void blame_free(struct blame *blame); // accepts NULL

const struct query *blame_query(const struct blame *blame);

// Adds the rank's largest causes that exceed both `least` and the sampling error.
void blame_rank(struct blame *blame, uint32_t rank, double least, struct causes *causes);

// The same for the few ranks that lead most on any path, whatever their totals.
void blame_leaders(struct blame *blame, double least, struct causes *causes);

// These give one cause, which has no name if there is none. The first is the function in which the
// rank works longest. The second is where `own` most exceeds `usual`, both by node of `table`.
struct cause blame_main_work(struct blame *blame, uint32_t rank);
struct cause blame_difference(struct blame *blame, const struct table *table, const double *own,
                              const double *usual);

// The part of `seconds`, by node of the query's table, that is work in the cause's function.
double blame_time_in(struct blame *blame, const struct cause *cause, const double *seconds);

#endif
