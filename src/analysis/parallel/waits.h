// The budget in detail: who waits, in which call, and for how long.
#ifndef NESTPROF_ANALYSIS_PARALLEL_WAITS_H
#define NESTPROF_ANALYSIS_PARALLEL_WAITS_H

#include "analysis/parallel/budget.h"

// The time of one activity, in one of the user's functions and one call. NULL is unknown.
struct wait {
    enum activity activity; // the first of those that share a part of the budget and a `cause`
    const char *cause;      // what tells it from the rest of its part, such as "page faults"
    const char *name, *call;
    const char *file; // of the call, with its line; 0 if there are several
    uint32_t line;
    bool in_python;         // the function is
    double seconds;         // of the run's budget
    double most, most_rank; // of any one rank's
};

// Borrows the profile.
struct waits {
    struct budgets budgets;
    VECTOR(struct wait) rows; // by falling seconds; with compute, they add up to the wall time
    struct listing texts;     // holds the words and the warnings
};

// Fails only for a selection that does not fit the profile. Without states there are no rows, and a
// warning says why. Free the result either way.
bool waits_of(struct waits *waits, const struct profile *profile, const struct selection *selection,
              struct error *error);
void waits_free(struct waits *waits);

// The longest row of the function that has the most of this part, and in `seconds` all that the
// function has of it. A row without a function stands for itself. NULL if there is none.
const struct wait *worst_wait(const struct waits *waits, enum budget_part part, double *seconds);

#endif
