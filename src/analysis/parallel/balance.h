// The verdict on a parallel run: which rank is late, why, and what that costs.
#ifndef NESTPROF_ANALYSIS_PARALLEL_BALANCE_H
#define NESTPROF_ANALYSIS_PARALLEL_BALANCE_H

#include "analysis/parallel/blame.h"
#include "analysis/parallel/lateness.h"
#include "analysis/parallel/meetings.h"
#include "analysis/parallel/rank_times.h"

// Borrows the profile. Times are in the unit of `times`; NAN is unknown.
struct balance {
    struct rank_times times;
    double wall; // of the longest rank
    double mean_useful, max_useful;
    double load_balance;             // mean over max useful
    double communication_efficiency; // max useful over wall
    double thread_efficiency;        // the share of useful time for which the threads work
    double parallel_efficiency;      // the product of those that are known
    double recoverable;              // by perfect balance: max less mean useful
    double late_rank;                // unknown when the ranks are level
    double lost_in_turns;            // beyond `recoverable`, to ranks late in different phases
    double startup, shutdown;        // seconds: the longest, and the shortest, which is no waiting

    // These are zero without states.
    double lead[PART_COUNT];  // what `recoverable` consists of
    double lead_of_causes;    // the part of it that causes can explain: all but the run queue
    double late_without_core; // how long the busiest rank was in the run queue, outside MPI
    double without_core;      // the longest that a rank was in the run queue
    struct meetings meetings; // where even the busiest rank waits notably
    struct lateness lateness; // likewise, if all is selected; `doing` is for the first origin

    // Functions and timers are two accounts of the same time, and do not add up with each other.
    struct causes causes;
    bool by_function;               // functions were among what was compared
    VECTOR(const char *) sentences; // by diagnose_balance
    struct listing texts; // holds the sentences and labels; its warnings are the verdict's
};

// How much of `recoverable` the functions among the causes can add up to.
double explicable_lead(const struct balance *balance);

// Whether even the busiest rank waits for so long that the totals may hide imbalance.
bool all_ranks_wait(const struct balance *balance);

// The time for which even the busiest rank waits; 0 if waiting for a core may explain half.
double shared_waiting(const struct balance *balance);

// The part of that time which is known to be waiting for late ranks.
double shared_lateness(const struct balance *balance);

// Whether the messages are known to be too few and small to explain that time.
bool waits_for_ranks(const struct balance *balance);

// Whether a loss of so many seconds is more than a sound program has.
bool is_worth_curing(const struct balance *balance, double seconds);

// Whether the late rank's lead seems to be work, but much of it may be waiting for a core.
bool lead_is_drawn_out(const struct balance *balance);

// The seconds of such a lead that samples show to be extra work in functions; 0 if that is a trifle
// of the time for which the ranks had a core. Timers cannot tell, as they run on in the queue.
double extra_work(const struct balance *balance);

// The part in which the late rank leads most; PART_COMPUTE where that is unknown.
enum budget_part lateness_part(const struct balance *balance);

// On failure there is nothing to free.
bool balance_of(struct balance *balance, const struct profile *profile,
                const struct selection *selection, struct error *error);
void balance_free(struct balance *balance);

#endif
