// What the detector of changes reads: how the time of each bin divides among a few names.
#ifndef NESTPROF_ANALYSIS_TIMELINE_SHARES_H
#define NESTPROF_ANALYSIS_TIMELINE_SHARES_H

#include <stddef.h>

enum {
    MOST_NAMES = 24
};

// Borrows its arrays. The bins are equally wide.
struct shares {
    size_t bins, names;    // at most MOST_NAMES
    const double *seconds; // `names` for each bin
    const double *wholes;  // for each bin, with what has no name; 0 for a bin that says nothing
    double sample;         // the seconds that one sample stands for; 0 if they are exact
};

struct stretch {
    size_t first, end; // bins; `end` is the one after the last
};

static inline double share_in_bin(const struct shares *shares, size_t bin, size_t name) {
    return shares->seconds[bin * shares->names + name] / shares->wholes[bin];
}

#endif
