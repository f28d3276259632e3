// The verdict on a parallel run: which rank is late, why, and what that costs.
#ifndef NESTPROF_ANALYSIS_PARALLEL_BALANCE_H
#define NESTPROF_ANALYSIS_PARALLEL_BALANCE_H

#include "analysis/parallel/blame.h"
#include "analysis/parallel/rank_times.h"

// Borrows the profile. Times are in the unit of `times`; NAN is unknown.
struct balance {
    struct rank_times times;
    double wall; // of the longest rank
    double mean_useful, max_useful;
    double load_balance;             // mean over max useful
    double communication_efficiency; // max useful over wall
    double parallel_efficiency;      // their product
    double recoverable;              // by perfect balance: max less mean useful
    double late_rank;                // unknown when the ranks are level
    double lost_in_turns;            // beyond `recoverable`, to ranks late in different phases
    double startup, shutdown;        // seconds: the longest, and the shortest, which is no waiting

    // Functions and timers are two accounts of the same time, and do not add up with each other.
    struct causes causes;
    VECTOR(const char *) sentences; // by diagnose_balance
    struct listing texts; // holds the sentences and labels; its warnings are the verdict's
};

// On failure there is nothing to free.
bool balance_of(struct balance *balance, const struct profile *profile,
                const struct selection *selection, struct error *error);
void balance_free(struct balance *balance);

#endif
