// Gathers the timers of every arena into one table.
#ifndef NESTPROF_FORMATS_RUNDIR_TIMERS_H
#define NESTPROF_FORMATS_RUNDIR_TIMERS_H

#include "formats/rundir/timer_paths.h"

// Set the profile, which is borrowed, and leave the rest zero.
struct timers {
    struct profile *profile;
    struct table *table;                     // NULL until an arena has a timer
    uint32_t time, longest, calls, inferred; // columns
    size_t counters;
    double pair_cost; // seconds
    bool overflowed;
};

// `threads` is as for samples_add.
void timers_add(struct timers *timers, const struct timer_paths *paths,
                const struct id_map *threads);

// Gives each rank's first thread the rank's wall time, and records what the timers cost.
void timers_finish(struct timers *timers);

#endif
