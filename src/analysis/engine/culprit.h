// Chooses the function on a call path that is the place to look for the time at the path's end.
#ifndef NESTPROF_ANALYSIS_ENGINE_CULPRIT_H
#define NESTPROF_ANALYSIS_ENGINE_CULPRIT_H

#include "analysis/engine/paths.h"

// Frames, each NO_ID if the path has none.
struct culprit {
    // The innermost function that is the user's: no part of libc, a language's library, an
    // allocator, MPI, a threading runtime or an interpreter. It has a name if any of the user's on
    // the path has. Its line is that of the call. Below the user's Python, installed packages and
    // libraries are not the user's either; nor, for the heap, are Eigen's containers and the like.
    uint32_t frame;
    uint32_t call; // what it called
};

// One for each node of the query. The caller frees it.
struct culprit *culprits_of(const struct query *query);

// These give NULL for none, and otherwise text that the caller frees. A parallel region has the
// name of the function that holds it. A call has the name that the user wrote, such as "MPI_Send"
// and "write", or else that of its library.
char *culprit_name(const struct query *query, struct culprit culprit);
char *culprit_call(const struct query *query, struct culprit culprit);

struct suspect {
    const struct label *label;
    bool inlined, plumbing; // by is_plumbing, which is too slow to ask at every step
    double total, excess;   // over all its paths, with what it calls
};

// Returns a group: the innermost that is no system routine, unless a caller is clearly more
// particular to the excess, as the one caller of a shared helper that runs too long.
// `suspects` is by group.
uint32_t culprit_on_path(const struct paths *paths, uint32_t path, const struct suspect *suspects);

// Start-up code, thread pools and system libraries, whose names say nothing about the program.
bool is_plumbing(const struct label *label);

#endif
