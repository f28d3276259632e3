// Tells a change from noise. docs/comparing.md gives the method.
#ifndef NESTPROF_ANALYSIS_COMPARE_NOISE_H
#define NESTPROF_ANALYSIS_COMPARE_NOISE_H

#include <stdbool.h>
#include <stddef.h>

// One value in each run of a side.
struct side {
    const double *values;
    size_t count;
    double sampling_variance; // of one run's value; 0 when it is not sampled
};

double side_mean(struct side side);

// The smallest difference of means that is significant. `exact` values, such as instruction counts,
// are taken not to vary unless repeated runs show that they do.
double noise_between(struct side old, struct side new, bool exact);

#endif
