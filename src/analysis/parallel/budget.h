// Where the wall time goes: the mean over ranks, and within a rank the mean over the threads that
// do the program's work (working_threads.h).
#ifndef NESTPROF_ANALYSIS_PARALLEL_BUDGET_H
#define NESTPROF_ANALYSIS_PARALLEL_BUDGET_H

#include "analysis/engine/spread.h"
#include "analysis/parallel/working_threads.h"

// In seconds. The parts add up to `wall`, and so do the activities.
struct budget {
    double wall; // with --under or --exclude, of the chosen paths alone
    double parts[PART_COUNT], activities[ACTIVITY_COUNT];
    double threads; // that work side by side; for the run, the most in any rank
    double absent;  // the part of ACTIVITY_THREADS for which a thread did not exist
};

struct rank_budget {
    const struct rank *rank;
    struct budget budget;
};

// Borrows the profile.
struct budgets {
    bool known;        // else all figures are NAN, and there are no ranks
    struct budget run; // as long as the longest rank; what others lack of that is `other`
    VECTOR(struct rank_budget) ranks; // by rising number
};

// Goes by the metric `wall`, whichever the selection names. Returns `known`: false for a profile
// without states, and for a selection that does not fit it. Free the result either way.
bool budgets_of(struct budgets *budgets, const struct profile *profile,
                const struct selection *selection);
void budgets_free(struct budgets *budgets);

// A warning if cores were so scarce that blocked time may be in the wrong places; else NULL.
const char *budget_doubt(const struct budgets *budgets);

// Opens a query of `wall`, by `copy` of the selection, which must last as long. Fails, with an
// explanation, for a profile without states. After a failure, closing is needless but harmless.
bool query_open_wall(struct query *query, const struct profile *profile,
                     const struct selection *selection, struct selection *copy,
                     struct error *error);

// Seconds of a rank's budget by row, over the ranks of such a query. `row_of` is by node, with
// NO_ID for none. The caller frees the result.
struct spread *budget_by_row(const struct query *query, const uint32_t *row_of, size_t row_count);

#endif
