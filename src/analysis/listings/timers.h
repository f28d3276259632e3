// The nested timer table: a tree of timers, and the figures of the run that head it.
#ifndef NESTPROF_ANALYSIS_LISTINGS_TIMERS_H
#define NESTPROF_ANALYSIS_LISTINGS_TIMERS_H

#include "analysis/engine/listing.h"
#include "analysis/listings/globals.h"

struct timer_table {
    const struct profile *profile;
    struct listing listing;
    struct global_figures globals;
};

#define USUAL_TIMER_THRESHOLD 0.0001

struct timer_options {
    double threshold; // as for a tree
    bool functions;   // list under each timer the sampled functions that fill its own time
};

// The selection's metric defaults to the timers' time. Fails on a profile without timers.
bool timer_table_build(struct timer_table *table, const struct profile *profile,
                       struct selection selection, struct timer_options options,
                       struct error *error);
void timer_table_free(struct timer_table *table);

// Whether the program marked timers or stages, by itself or through a library.
bool has_timers(const struct profile *profile);

#endif
