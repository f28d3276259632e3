#include "analysis/parallel/distribution.h"

#include "analysis/engine/arrange.h"

#include <math.h>
#include <string.h>

static int by_falling_useful(const void *left, const void *right) {
    const struct rank_time *a = left, *b = right;
    int order = compare_falling(a->useful, b->useful);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

struct distribution distribution_of(const struct rank_times *times) {
    size_t count = times->ranks.count;
    struct rank_time *ranks = allocate(count, sizeof *ranks);
    memcpy(ranks, times->ranks.items, count * sizeof *ranks);
    qsort(ranks, count, sizeof *ranks, by_falling_useful);
    struct distribution result = {
        .by_useful = ranks,
        .median = (ranks[(count - 1) / 2].useful + ranks[count / 2].useful) / 2};
    double least = ranks[count - 1].useful, width = (ranks[0].useful - least) / DISTRIBUTION_BINS;
    double upper = ranks[count / 4].useful, lower = ranks[count * 3 / 4].useful;
    for (size_t bin = 0; bin < DISTRIBUTION_BINS; bin++) {
        result.bins[bin].from = least + width * (double)bin;
        result.bins[bin].to = least + width * (double)(bin + 1);
    }
    for (size_t i = 0; i < count; i++) {
        double bin = width > 0 ? (ranks[i].useful - least) / width : 0;
        result.bins[(size_t)fmin(fmax(bin, 0), DISTRIBUTION_BINS - 1)].ranks++;
        result.outliers += ranks[i].useful > fmax(upper + 1.5 * (upper - lower), 1.02 * upper);
    }
    return result;
}
