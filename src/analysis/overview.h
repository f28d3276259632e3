// The figures of a whole run, and how far its profile can be trusted.
#ifndef NESTPROF_ANALYSIS_OVERVIEW_H
#define NESTPROF_ANALYSIS_OVERVIEW_H

#include "analysis/query.h"

// NAN is unknown.
struct overview {
    size_t ranks, threads; // threads over all ranks; 0 when not recorded
    double wall;           // seconds, on the longest rank
    double cpu;            // seconds, over all ranks
    double peak_memory;    // bytes, on the largest rank
    double samples;
    double whole_stacks; // the fraction of samples that reached the start of their thread
};

// Covers the ranks in the list, or all if it is empty.
struct overview overview_of(const struct profile *profile, const struct number_list *ranks);

#endif
