// A counted MPI call knows only the place that made it. Where that is in a library such as HDF5,
// the stacks that were seen inside the call tell for which of the user's functions it was made.
#ifndef NESTPROF_RUNDIR_TABLES_LIBRARY_CALLERS_H
#define NESTPROF_RUNDIR_TABLES_LIBRARY_CALLERS_H

#include "layout/arena.h"
#include "model/profile.h"

struct seen_call {
    arena_ref timer;
    uint32_t node; // the end of the stack
    double ns;
};

// Of one arena. Zero is empty.
struct library_callers {
    const struct table *table; // of the nodes; borrowed
    VECTOR(struct seen_call) seen;
};

void library_callers_note(struct library_callers *callers, const struct table *table,
                          struct seen_call seen);

// The frame to charge with the calls of `timer`, which were made by the frame `direct`. For a
// library's, it is the user's innermost function that has nearly all of their time, since counts
// cannot be shared out by samples. Otherwise it is `direct`.
uint32_t library_caller_of(const struct library_callers *callers, struct profile *profile,
                           arena_ref timer, uint32_t direct);

void library_callers_free(struct library_callers *callers);

#endif
