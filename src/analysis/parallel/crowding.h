// Finds the cores on which a run's own threads get in each other's way.
#ifndef NESTPROF_ANALYSIS_PARALLEL_CROWDING_H
#define NESTPROF_ANALYSIS_PARALLEL_CROWDING_H

#include "analysis/parallel/budget.h"

// The ranks of a host that are confined to the same cores.
struct crowd {
    const struct rank *first_rank; // NULL if no cores are crowded
    double ranks, threads, cores;  // `threads` are the working ones of all its ranks
    double spare_cores;            // of the host, which the run leaves unused
    double host_cores;
    bool bound_apart; // a rank's threads are not all allowed the same cores
    // Seconds of wall time. The first is the wait for a core that its threads cause each other; the
    // second is the time that its cores spend on threads that spin.
    double waiting, spinning;
};

struct crowding {
    struct crowd worst; // by its waiting, in which that caused by other programs does not count
    // Seconds without a core, for any cause and also inside barriers: the mean over working
    // threads.
    double queued;
    double behind_own;     // the most of that which the run's own working threads can have caused
    double lost_to_idlers; // seconds of wall time, to threads that spin and do no work
};

// The query is one of query_open_wall.
struct crowding crowding_of(const struct query *query);

#endif
