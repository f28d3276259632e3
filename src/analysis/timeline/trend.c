#include "analysis/timeline/trend.h"

#include <math.h>

enum {
    MOST_BATCHES = 32,
    FEWEST_BATCHES = 4,
    FEWEST_FOR_SLOPE = 12,
};

// A loop can keep step with the sampler for this many samples, which then err without scattering.
#define SAMPLES_IN_STEP 400
#define LEAST_VARIANCE 0.09 // of one sample: a name that was never hit may still take a tenth

static double least_noise(const struct shares *shares, double mean, double seconds) {
    return fmax(mean * (1 - mean), LEAST_VARIANCE) * shares->sample *
           fmin(pow(SAMPLES_IN_STEP * shares->sample / seconds, 2), 2);
}

static struct moments sums_over(const struct shares *shares, struct stretch stretch, size_t name) {
    struct moments sums = {0};
    for (size_t bin = stretch.first; bin < stretch.end; bin++)
        if (shares->wholes[bin] > 0)
            moments_add(&sums, shares->wholes[bin], (double)bin + 0.5,
                        share_in_bin(shares, bin, name));
    return sums;
}

struct trend trend_of(const struct shares *shares, struct stretch stretch, size_t name) {
    size_t bins = stretch.end - stretch.first, wanted = bins < MOST_BATCHES ? bins : MOST_BATCHES;
    struct moments sums = {0};
    double batches = 0;
    for (size_t i = 0; i < wanted; i++) {
        struct stretch part = {stretch.first + bins * i / wanted,
                               stretch.first + bins * (i + 1) / wanted};
        struct moments batch = sums_over(shares, part, name);
        if (batch.w > 0) {
            moments_add(&sums, batch.w, batch.x / batch.w, batch.y / batch.w);
            batches++;
        }
    }
    struct trend trend = {.mean_variance = INFINITY};
    if (batches == 0)
        return trend;
    trend.mean = sums.y / sums.w;
    trend.middle = sums.x / sums.w;
    if (batches < FEWEST_BATCHES)
        return trend;
    double xx = sums.xx - sums.x * trend.middle, xy = sums.xy - sums.x * trend.mean;
    double scatter = fmax(sums.yy - sums.y * trend.mean, 0), slope = xy / xx;
    double least = least_noise(shares, trend.mean, sums.w);
    double noise = fmax((scatter - slope * xy) / (batches - 2), least);
    trend.best_slope = slope;
    if (batches >= FEWEST_FOR_SLOPE && fabs(slope) > CONVINCING_ERRORS * sqrt(noise / xx)) {
        trend.slope = slope;
        trend.slope_variance = noise / xx;
    } else {
        noise = fmax(scatter / (batches - 1), least);
    }
    trend.mean_variance = noise / sums.w;
    return trend;
}

double trend_share(const struct trend *trend, size_t edge) {
    return fmin(fmax(trend->mean + trend->slope * ((double)edge - trend->middle), 0), 1);
}

double trend_line(const struct trend *trend, size_t edge) {
    return trend->mean + trend->best_slope * ((double)edge - trend->middle);
}

double trend_variance(const struct trend *trend, size_t edge) {
    double distance = (double)edge - trend->middle;
    return trend->mean_variance + distance * distance * trend->slope_variance;
}
