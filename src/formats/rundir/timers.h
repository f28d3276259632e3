// Gathers the timers of every arena into one table.
#ifndef NESTPROF_FORMATS_RUNDIR_TIMERS_H
#define NESTPROF_FORMATS_RUNDIR_TIMERS_H

#include "formats/rundir/timer_paths.h"
#include "symbols/symbols.h"

struct held_amount {
    uint32_t series, node;
    const char *name;
    double amount;
};

// Set the first two fields, which are borrowed, and leave the rest zero.
struct timers {
    struct profile *profile;
    struct symbolizer *symbolizer;
    struct table *table;                     // NULL until an arena has a timer
    uint32_t time, longest, calls, inferred; // columns
    bool has_mpi;
    uint32_t messages, bytes, reductions; // columns, once it has
    // Of users' counters with those names, whose own name is settled only by the last arena.
    VECTOR(struct held_amount) held;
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
