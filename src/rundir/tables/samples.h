// Gathers what every source recorded in every arena into one table, and accounts for the time that
// the sampler missed.
#ifndef NESTPROF_RUNDIR_TABLES_SAMPLES_H
#define NESTPROF_RUNDIR_TABLES_SAMPLES_H

#include "rundir/tables/timeline.h"
#include "rundir/tables/timer_paths.h"
#include "rundir/tables/wall.h"
#include "symbols/symbols.h"

struct sample_totals {
    double samples, recovered;
    double stack_ns, broken_ns, truncated_ns; // the first includes the other two
    double unsampled_ns, system_ns, overflow_ns, own_ns;
    double cpu_ns;            // of the recorded programs
    double unseen_threads_ns; // CPU time, beyond what ending the known threads can explain
    double unwatched_ns;      // blocked, on the first threads of processes that no watcher saw
    double threads_missed, threads_sharing;
    uint32_t flags;  // enum arena_flag, of any arena
    uint32_t clocks; // a bit for each enum arena_clock that sampled
    uint32_t rate;   // asked for
};

void sample_totals_add(struct sample_totals *totals, const struct sample_totals *more);

static inline double sampled_ns(const struct sample_totals *totals) {
    return totals->stack_ns + totals->unsampled_ns + totals->system_ns + totals->overflow_ns +
           totals->own_ns;
}

// Borrows the profile and the symbolizer.
struct samples {
    struct profile *profile;
    struct symbolizer *symbolizer;
    struct table *table;
    size_t finished_series;
    bool on_wall_clock;
    struct sample_totals totals;         // without the rate
    struct time_entry_list instructions; // of the present image; see instruction_mix.h
};

// Adds the table, with the sampler's columns unless the run's clock is ARENA_CLOCK_NONE.
struct samples samples_begin(struct profile *profile, struct symbolizer *symbolizer,
                             enum arena_clock clock);

// Opens `wall` if the image was sampled, and gives it the sampler's time.
void samples_add(struct samples *samples, const struct arena_header *header,
                 const struct timer_paths *timers, struct wall *wall);

// The node under which a stack of a thread hangs: the end of its path of timers. `placed` is a
// cache for one arena.
uint32_t samples_place_timers(struct samples *samples, const struct timer_paths *timers,
                              arena_ref thread, arena_ref timer_path, struct id_map *placed);

// Until this call, a node may have several cells in a series.
void samples_end_batch(struct samples *samples);

// Records the sampler, its rates and a warning for each loss.
void samples_describe(struct profile *profile, const struct sample_totals *totals);

static inline bool totals_used_clock(const struct sample_totals *totals, enum arena_clock clock) {
    return totals->clocks & 1U << clock;
}

#endif
