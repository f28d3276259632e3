// A straight line through one name's share over a stretch, and how far to trust it.
#ifndef NESTPROF_ANALYSIS_TIMELINE_TREND_H
#define NESTPROF_ANALYSIS_TIMELINE_TREND_H

#include "analysis/timeline/shares.h"

#include <stdbool.h>

// A difference must be this many standard errors. A steady run has some dozens of chances.
#define CONVINCING_ERRORS 4.5

// Weighted sums over points (x, y). Those of a stretch are the difference of two running sums.
struct moments {
    double w, x, y, xx, xy, yy;
};

static inline void moments_add(struct moments *sums, double weight, double x, double y) {
    *sums = (struct moments){sums->w + weight,          sums->x + weight * x,
                             sums->y + weight * y,      sums->xx + weight * x * x,
                             sums->xy + weight * x * y, sums->yy + weight * y * y};
}

struct trend {
    double mean, middle; // the share, and the place in bins about which the line turns
    double slope;        // for each bin; 0 unless it is convincing
    double best_slope;   // convincing or not
    double mean_variance, slope_variance;
};

// The noise is measured between batches of bins, so that it includes the program's own rhythm and
// the machine's. With too few bins to measure it, the variance is infinite.
struct trend trend_of(const struct shares *shares, struct stretch stretch, size_t name);

double trend_share(const struct trend *trend, size_t edge); // where that bin begins
double trend_line(const struct trend *trend, size_t edge);  // the same by the best slope
double trend_variance(const struct trend *trend, size_t edge);

#endif
