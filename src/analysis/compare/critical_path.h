// What each function or timer adds to the length of a parallel run. A row's time is that of the
// rank or thread that works longest in it, so waiting is charged to what is waited for.
#ifndef NESTPROF_ANALYSIS_COMPARE_CRITICAL_PATH_H
#define NESTPROF_ANALYSIS_COMPARE_CRITICAL_PATH_H

#include "analysis/compare/runs.h"

struct critical_times {
    bool overlap;           // the rows hold each other's time, as in a log without self times
    double charged_waiting; // seconds that the busiest worker waits for rows that others lead
};

// Adds each row's seconds to its value number `run`. `useful` is the busiest rank's work between
// MPI_Init and MPI_Finalize, or NaN: untimed work beyond it is start-up, and is left out.
struct critical_times add_critical_times(struct query *query, struct alignment *alignment,
                                         size_t run, double useful);

// The threads that do a real share of the sampled work, over all ranks. Zero without samples.
struct thread_work {
    size_t busy;
    double most, sum; // seconds
};

struct thread_work thread_work_of(const struct profile *profile);

#endif
