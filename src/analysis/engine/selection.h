// Which data a view shows, and how it is grouped. Zero selects everything, by function.
#ifndef NESTPROF_ANALYSIS_ENGINE_SELECTION_H
#define NESTPROF_ANALYSIS_ENGINE_SELECTION_H

#include "analysis/engine/number_list.h"
#include "analysis/engine/pattern.h"
#include "model/profile.h"

// How the values of ranks become one.
enum statistic {
    STAT_DEFAULT,
    STAT_MEAN,
    STAT_MAX,
    STAT_MIN,
    STAT_SUM,
};

enum grouping {
    BY_FUNCTION,
    BY_LINE,
    BY_FILE,
    BY_CLASS,
    BY_MODULE,
    BY_TIMER,
    BY_STAGE,
    BY_THREAD,
    BY_CALLER, // like BY_FUNCTION, but among timers it shows the function that made each MPI call
    BY_ACTIVITY,
    BY_PROCESS,
    BY_RANK,
};

// Whether rows say who ran, and not what.
static inline bool groups_runners(enum grouping grouping) {
    return grouping == BY_THREAD || grouping == BY_PROCESS || grouping == BY_RANK;
}

// Which sampled frames give their cost to the frame above them.
enum folding {
    FOLD_NOTHING,
    FOLD_INTERNALS, // those inside a call of MPI or OpenMP, but not the user's that these call back
    FOLD_DETAILS, // also those inside libc and libm; nameless ones are summed by library and caller
};

// Indexed by the enums above, and ended by NULL.
extern const char *const statistic_names[], *const grouping_names[];

struct selection {
    const char *metric;                // NULL for the profile's default
    struct number_list ranks, threads; // empty for all
    enum statistic statistic;
    VECTOR(struct pattern *) under;    // a path must go through a match of each
    VECTOR(struct pattern *) excluded; // and through no match of any of these
    const char *from, *until;          // as typed, or NULL; the profile is already cut to them
    bool no_inline, full_names;
    // Nameless functions, whose offsets change with each build, and the insides of system libraries
    // go to their caller in the same library, and Python's comprehensions to their function.
    bool fold_nameless;
    bool fold_mpi;    // samples inside a counted MPI call go to that call; its callers lose them
    bool show_states; // as leaves, with their files; else their time is the path's own
    enum folding folding;
    enum grouping grouping;
};

// Whether it leaves out threads or paths, so that not all of a chosen rank counts.
bool selection_splits_ranks(const struct selection *selection);

// "rank 0 of 2, under 'solve'", printable, or NULL if nothing is left out. It names only ranks and
// threads that `run` has, or all that were asked for if `run` is NULL. The caller frees it.
char *selection_in_words(const struct selection *selection, const struct profile *run);

// The options that make it, as shell words with a blank before each. The caller frees them.
char *selection_as_options(const struct selection *selection);

void selection_free(struct selection *selection);

#endif
