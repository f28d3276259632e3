// Finds a run's phases, and what shifts between and within them, from shares alone. So a machine
// that slows everything alike changes nothing.
#ifndef NESTPROF_ANALYSIS_TIMELINE_PHASES_H
#define NESTPROF_ANALYSIS_TIMELINE_PHASES_H

#include "analysis/timeline/shares.h"
#include "base/vector.h"

#include <stdbool.h>

struct phase {
    struct stretch bins;
    size_t leader; // the name with the largest share
    double share;
};

enum shift_kind {
    SHIFT_PHASE,  // the program turns to other work
    SHIFT_SUDDEN, // the same work goes on, in other proportions
    SHIFT_DRIFT,
};

struct shift {
    enum shift_kind kind;
    struct stretch bins; // of the phase that it begins, or through which it drifts
    size_t name;
    double before, after; // its shares
    // Of the time in `bins`, the part that the name's rise has added, if the rest of the work costs
    // what it did. 0 for what is no slowdown.
    double lost;
};

// Both in order of time. A brief episode belongs to a phase beside it, or at an end to none.
struct phasing {
    VECTOR(struct phase) phases;
    VECTOR(struct shift) shifts; // without those of start-up and shutdown
};

struct phasing phasing_of(const struct shares *shares);
void phasing_free(struct phasing *phasing);

#endif
