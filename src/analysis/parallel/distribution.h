// The useful time of many ranks, in a few rows.
#ifndef NESTPROF_ANALYSIS_PARALLEL_DISTRIBUTION_H
#define NESTPROF_ANALYSIS_PARALLEL_DISTRIBUTION_H

#include "analysis/parallel/rank_times.h"

enum {
    DISTRIBUTION_BINS = 10,
    EXTREME_RANKS = 5
};

struct distribution {
    struct {
        double from, to;
        size_t ranks;
    } bins[DISTRIBUTION_BINS];
    double median;
    size_t outliers; // ranks more than 1.5 interquartile ranges, and 2%, above the upper quartile
    struct rank_time *by_useful; // every rank, the busiest first; the caller frees it
};

struct distribution distribution_of(const struct rank_times *times);

#endif
