#include "analysis/compare/noise.h"

#include "base/memory.h"

#include <math.h>

#define STANDARD_ERRORS 3.0
#define ASSUMED_SPREAD 0.02 // between runs, when only one of each shows none

double side_mean(struct side side) {
    double sum = 0;
    for (size_t i = 0; i < side.count; i++)
        sum += side.values[i];
    return sum / (double)side.count;
}

static double squares(struct side side) {
    double mean = side_mean(side), sum = 0;
    for (size_t i = 0; i < side.count; i++)
        sum += (side.values[i] - mean) * (side.values[i] - mean);
    return sum;
}

// Student's t at 95%, two-sided.
static double critical_t(size_t freedom) {
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571,
                                   2.447,  2.365, 2.306, 2.262, 2.228};
    return freedom <= COUNT_OF(table) ? table[freedom - 1] : 1.96 + 2.6 / (double)freedom;
}

double noise_between(struct side old, struct side new, bool exact) {
    double sampling =
        old.sampling_variance / (double)old.count + new.sampling_variance / (double)new.count;
    size_t freedom = old.count + new.count - 2;
    if (freedom == 0) {
        double spread = exact ? 0 : ASSUMED_SPREAD * hypot(old.values[0], new.values[0]);
        return STANDARD_ERRORS * sqrt(sampling + spread * spread);
    }
    double pooled = (squares(old) + squares(new)) / (double)freedom;
    double error = sqrt(pooled * (1 / (double)old.count + 1 / (double)new.count));
    return fmax(critical_t(freedom) * error, STANDARD_ERRORS * sqrt(sampling));
}
