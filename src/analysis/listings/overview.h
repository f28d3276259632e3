// The figures of a run, or of the selected part of it, and how far its profile can be trusted.
#ifndef NESTPROF_ANALYSIS_LISTINGS_OVERVIEW_H
#define NESTPROF_ANALYSIS_LISTINGS_OVERVIEW_H

#include "analysis/engine/query.h"

// NAN is unknown.
struct overview {
    size_t ranks, threads; // threads over all ranks; 0 when not recorded
    bool partial;          // the selection leaves some of the run out
    bool splits_ranks;     // and some of a rank, but wall and peak_memory are of whole ranks
    const struct rank *first_rank; // or NULL
    double wall;                   // seconds, on the longest rank
    double cpu;                    // seconds, over all ranks
    double peak_memory;            // bytes, on the largest rank
    double job_peak_memory; // bytes, in all of the run's processes at once, whatever is selected
    double samples;
    double whole_stacks; // the fraction of samples, on any path, that reached their thread's start
};

// Borrows the profile.
struct overview overview_of(const struct profile *profile, const struct selection *selection);

#endif
