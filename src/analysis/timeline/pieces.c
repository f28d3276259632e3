#include "analysis/timeline/pieces.h"

#include "analysis/timeline/trend.h"
#include "base/memory.h"

#include <math.h>

#define LEAST_NOISE 0.02 // of a bin's share, so that names which hardly occur do not decide
// In variances of a bin. Each name adds one to both.
#define PRICE_OF_CUT 24.0
#define PRICE_OF_SLOPE 6.0
#define OUTER_SHARE 0.1 // of the run, at each end, where start-up and shutdown do as they like

struct cutter {
    const struct shares *shares;
    struct moments *running; // `names` for each edge of a bin
    double noise[MOST_NAMES];
};

// From the differences of neighbours, which a change hardly touches.
static double noise_of(const struct shares *shares, size_t name, double usual_whole) {
    double sum = 0, pairs = 0;
    for (size_t bin = 0, last = shares->bins; bin < shares->bins; bin++) {
        if (shares->wholes[bin] <= 0)
            continue;
        if (last < bin) {
            double step = share_in_bin(shares, bin, name) - share_in_bin(shares, last, name);
            sum += step * step / (1 / shares->wholes[bin] + 1 / shares->wholes[last]);
            pairs++;
        }
        last = bin;
    }
    return fmax(sum / fmax(pairs, 1), LEAST_NOISE * LEAST_NOISE * usual_whole);
}

static void add_up(struct cutter *cutter) {
    const struct shares *shares = cutter->shares;
    for (size_t name = 0; name < shares->names; name++) {
        struct moments sums = {0};
        for (size_t bin = 0; bin < shares->bins; bin++) {
            if (shares->wholes[bin] > 0)
                moments_add(&sums, shares->wholes[bin], (double)bin,
                            share_in_bin(shares, bin, name));
            cutter->running[(bin + 1) * shares->names + name] = sums;
        }
        cutter->noise[name] = noise_of(shares, name, sums.w / (double)shares->bins);
    }
}

// The scatter that a piece's means, or its lines at their price, account for.
static double explained(const struct cutter *cutter, size_t first, size_t end, double slope_price) {
    size_t names = cutter->shares->names;
    const struct moments *from = &cutter->running[first * names],
                         *to = &cutter->running[end * names];
    double w = to->w - from->w, x = to->x - from->x, level = 0, sloping = 0;
    if (w <= 0)
        return 0;
    double middle = x / w, xx = to->xx - from->xx - x * middle;
    for (size_t name = 0; name < names; name++) {
        double y = to[name].y - from[name].y, xy = to[name].xy - from[name].xy - middle * y;
        level += y * y / cutter->noise[name];
        sloping += xy * xy / cutter->noise[name];
    }
    // Below a variance of one bin, a line would fit any two points.
    return level / w + (xx > w ? fmax(sloping / xx - slope_price, 0) : 0);
}

// A line accounts for three quarters of a step, and costs less than a cut. Once a change is sure,
// the better fit decides which it is. Returns the step's bin, or 0.
static size_t step_in(const struct cutter *cutter, struct stretch piece, double slope_price) {
    double level = explained(cutter, piece.first, piece.end, INFINITY);
    double line = explained(cutter, piece.first, piece.end, 0), best = line + PRICE_OF_SLOPE;
    size_t step = 0;
    if (line - level <= slope_price)
        return 0;
    for (size_t bin = piece.first + 1; bin < piece.end; bin++) {
        double score = explained(cutter, piece.first, bin, INFINITY) +
                       explained(cutter, bin, piece.end, INFINITY);
        if (score > best) {
            best = score;
            step = bin;
        }
    }
    return step;
}

// The best of all partitions, by dynamic programming.
static size_t cut_at_price(const struct cutter *cutter, double factor, struct stretch *pieces) {
    size_t bins = cutter->shares->bins, count = 0;
    double names = (double)cutter->shares->names, slope_price = factor * (PRICE_OF_SLOPE + names);
    AUTO_FREE double *best = allocate(bins + 1, sizeof *best);
    AUTO_FREE size_t *last_cut = allocate(bins + 1, sizeof *last_cut);
    for (size_t end = 1; end <= bins; end++) {
        best[end] = -INFINITY;
        for (size_t first = 0; first < end; first++) {
            double score = best[first] - factor * (PRICE_OF_CUT + names) +
                           explained(cutter, first, end, slope_price);
            if (score > best[end]) {
                best[end] = score;
                last_cut[end] = first;
            }
        }
    }
    for (size_t end = bins; end; end = last_cut[end]) {
        size_t step = step_in(cutter, (struct stretch){last_cut[end], end}, slope_price);
        if (step) {
            last_cut[step] = last_cut[end];
            last_cut[end] = step;
        }
        count++;
    }
    for (size_t end = bins, i = count; end; end = last_cut[end])
        pieces[--i] = (struct stretch){last_cut[end], end};
    return count;
}

static double mean_of(const struct cutter *cutter, struct stretch piece, size_t name) {
    size_t names = cutter->shares->names;
    const struct moments *from = &cutter->running[piece.first * names + name],
                         *to = &cutter->running[piece.end * names + name];
    return to->w > from->w ? (to->y - from->y) / (to->w - from->w) : 0;
}

static double distance(const struct cutter *cutter, struct stretch a, struct stretch b) {
    double sum = 0;
    for (size_t name = 0; name < cutter->shares->names; name++)
        sum += fabs(mean_of(cutter, a, name) - mean_of(cutter, b, name));
    return sum;
}

// Whether the program goes back to what it did before more than once, as in A B A B.
static bool shows_loop(const struct cutter *cutter, const struct stretch *pieces, size_t count) {
    double bins = (double)cutter->shares->bins;
    size_t returns = 0;
    for (size_t i = 2; i < count; i++) {
        double place = (double)pieces[i].first / bins;
        bool goes_back = false;
        for (size_t earlier = 0; earlier + 1 < i && !goes_back; earlier++)
            goes_back = 3 * distance(cutter, pieces[i], pieces[earlier]) <
                        distance(cutter, pieces[i], pieces[i - 1]);
        returns += goes_back && place > OUTER_SHARE && place < 1 - OUTER_SHARE;
    }
    return returns > 1;
}

size_t cut_into_pieces(const struct shares *shares, struct stretch *pieces) {
    if (!shares->bins || !shares->names)
        return 0;
    AUTO_FREE struct moments *running =
        allocate((shares->bins + 1) * shares->names, sizeof *running);
    struct cutter cutter = {.shares = shares, .running = running};
    add_up(&cutter);
    size_t count = cut_at_price(&cutter, 1, pieces);
    if (!shows_loop(&cutter, pieces, count))
        return count;
    // A cut at one step gains little, and one at a lasting change gains with every step after it.
    double factor = 1;
    do
        factor *= 2;
    while (shows_loop(&cutter, pieces, cut_at_price(&cutter, factor, pieces)));
    return cut_at_price(&cutter, 2 * factor, pieces); // without the last of the steps, too
}
