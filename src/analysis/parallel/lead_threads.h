// What the thread that speaks for each rank does between its MPI calls. That is the main thread,
// or if it leaves MPI to others, the one with the most.
#ifndef NESTPROF_ANALYSIS_PARALLEL_LEAD_THREADS_H
#define NESTPROF_ANALYSIS_PARALLEL_LEAD_THREADS_H

#include "analysis/engine/activities.h"

// Seconds of wall time, all as doubles, since a rank pass gives them.
struct lead_thread {
    double number;            // of the thread
    double in_calls;          // of MPI, without start-up and shutdown
    double polling;           // between polls: naps, and a loop that does little else
    double parts[PART_COUNT]; // all the rest
    double unplaced;          // of those parts: waits whose call path is lost
    double without_core;      // in the run queue, in MPI too
};

// One for each rank of a query of `wall`. The caller frees them.
struct lead_thread *lead_threads_of(const struct query *query);

// Leaves only these threads in the query, which must have the same ranks.
void query_keep_leads(struct query *query, const struct lead_thread *leads);

#endif
