// Chooses the function on a call path that best explains extra time at the path's end.
#ifndef NESTPROF_ANALYSIS_ENGINE_CULPRIT_H
#define NESTPROF_ANALYSIS_ENGINE_CULPRIT_H

#include "analysis/engine/paths.h"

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
