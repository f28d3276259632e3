// Turns an arena's records of whom it waited for into those of model/lateness.h.
#ifndef NESTPROF_RUNDIR_TABLES_LATENESS_H
#define NESTPROF_RUNDIR_TABLES_LATENESS_H

#include "rundir/tables/samples.h"

// Of the rank that is being read. Set the first two fields, and leave the rest zero.
struct rank_jobs {
    uint32_t index, number; // of the rank
    uint32_t jobs, sites;   // so far; a script may run one job after another
};

void lateness_add(struct rank_jobs *rank, struct samples *samples,
                  const struct arena_header *header, const struct timer_paths *timers);

#endif
