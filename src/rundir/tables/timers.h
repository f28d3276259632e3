// Gathers the timers of every arena into one table.
#ifndef NESTPROF_RUNDIR_TABLES_TIMERS_H
#define NESTPROF_RUNDIR_TABLES_TIMERS_H

#include "rundir/tables/timer_paths.h"
#include "symbols/symbols.h"

enum {
    MAX_COUNTERS = 256
};

struct timer_totals {
    double pair_cost, setup_cost; // seconds; the most of any rank
    bool any, has_mpi, overflowed, counters_cut;
};

void timer_totals_add(struct timer_totals *totals, const struct timer_totals *more);

// Borrows the profile and the symbolizer.
struct timers {
    struct profile *profile;
    struct symbolizer *symbolizer;
    struct table *table;
    uint32_t time, longest, calls, inferred; // columns
    uint32_t messages, bytes, reductions;    // columns, once there is MPI
    size_t counters;
    double setup_ns; // of the rank that is being read
    struct timer_totals totals;
};

// Adds the table. Takes the first counters that come, after those whose metrics `counters` names.
struct timers timers_begin(struct profile *profile, struct symbolizer *symbolizer,
                           const struct buffer *counters);

// `threads` is as for samples_add.
void timers_add(struct timers *timers, const struct timer_paths *paths,
                const struct id_map *threads);

// Gives a rank's first thread the rank's wall time.
void timers_end_rank(struct timers *timers, uint32_t first_thread);

// A user's counter has a prefix, which it keeps only if its name is one of our own metrics'. That
// depends on whether any rank used MPI.
bool is_user_counter(const char *metric);
const char *settled_metric_name(const char *metric, bool has_mpi);

// Records what the timers cost, and a warning for each loss.
void timers_describe(struct profile *profile, const struct timer_totals *totals);

#endif
