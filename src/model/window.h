// Cuts a profile down to a stretch of its run, so that every view of samples shows that alone.
#ifndef NESTPROF_MODEL_WINDOW_H
#define NESTPROF_MODEL_WINDOW_H

#include "model/profile.h"

// A fact of a profile that has been cut: the stretch, in words.
#define FACT_WINDOW "window"
#define COUNTER_WINDOW_START "window-start" // seconds; and so is this

struct window {
    double from, until; // seconds since the run began
};

// The end of the last bin of any rank; 0 for a profile without a time axis.
double time_axis_length(const struct profile *profile);

// Whether a profile still has this metric after a cut.
bool metric_has_time_axis(const struct profile *profile, uint32_t metric);

// Afterwards the samples, the timeline and the figures of ranks and threads are those of the
// window, and what has no time axis is gone. A warning says how exact the rest is. The profile must
// have a time axis, and be no team's.
void profile_cut(struct profile *profile, struct window window);

#endif
