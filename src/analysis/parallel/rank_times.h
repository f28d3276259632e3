// Splits each rank's time into useful work and MPI.
#ifndef NESTPROF_ANALYSIS_PARALLEL_RANK_TIMES_H
#define NESTPROF_ANALYSIS_PARALLEL_RANK_TIMES_H

#include "analysis/engine/listing.h"
#include "analysis/parallel/lead_threads.h"

// NAN is unknown. Text belongs to the profile.
struct rank_time {
    uint32_t rank;
    const char *host; // or NULL
    double wall;      // useful and MPI together: the run without start-up, shutdown and pauses
    double useful, mpi;
    double threads, thread_efficiency; // that work, and the share of `useful` for which they do
    double cpu, startup, shutdown;     // seconds
    double peak_memory, heap_peak;     // bytes, in its largest process
};

struct rank_times {
    VECTOR(struct rank_time) ranks; // by rising number
    enum unit unit;                 // of wall, useful and mpi
    const char *unit_name;
    const char *not_time; // the name of the metric, if it does not stand for time; else NULL
    bool sums_peaks;      // see ranks_sum_peaks
    bool sampled;         // they are sums of samples, as no MPI call was timed
    struct lead_thread
        *leads; // one for each rank; NULL where the times are not whole wall times with states
};

// `texts` gets the warnings, unless this fails.
bool rank_times_of(struct rank_times *times, const struct profile *profile,
                   struct selection selection, struct listing *texts, struct error *error);
void rank_times_add_heaps(struct rank_times *times, const struct profile *profile,
                          const struct selection *selection);
void rank_times_free(struct rank_times *times);

#endif
