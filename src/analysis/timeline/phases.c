#include "analysis/timeline/phases.h"

#include "analysis/timeline/pieces.h"
#include "analysis/timeline/trend.h"

#include <math.h>
#include <string.h>

// Of a phase.
enum {
    FEWEST_BINS = 6,
    FEWEST_SAMPLES = 40,
};

// Of the run.
#define SHORTEST_PHASE 0.08
#define SHORTEST_DRIFT 0.3
#define OUTER_SHARE 0.1       // a shift this near an end is start-up or shutdown
#define OUTER_PHASE_SHARE 0.2 // and so is other work, this near

// Of a name's share.
#define LEAST_JUMP 0.08
#define LEAST_JUMP_IN_DRIFT 0.2 // lines fit a curve only so well
#define LEAST_DRIFT 0.04
#define LEAST_CURVE 0.15
#define LEAST_REST 0.02
#define RARE 0.01
#define LEAST_NEW_SLOWDOWN 0.33 // less of what was rare before is just a new part of the work

#define END_ERROR 0.12   // of a drift
#define SAME_WORK 0.7    // the overlap of two mixes
#define LEADING_RISE 0.8 // of the largest fall

struct mix {
    double of[MOST_NAMES + 1]; // the last in use is what has no name
};

struct fit {
    struct stretch bins;
    struct trend trends[MOST_NAMES];
};

static void fit_to(struct fit *fit, const struct shares *shares, struct stretch bins) {
    fit->bins = bins;
    struct stretch inner = {bins.first + 1, bins.end - 1}; // the outer bins may be mixed
    for (size_t name = 0; name < shares->names; name++)
        fit->trends[name] = trend_of(shares, inner, name);
}

static struct mix mix_at(const struct fit *fit, size_t names, size_t edge) {
    struct mix mix = {0};
    double named = 0;
    for (size_t name = 0; name < names; name++)
        named += mix.of[name] = trend_share(&fit->trends[name], edge);
    mix.of[names] = fmax(1 - named, 0);
    return mix;
}

// At least 1 for a jump that is both large and convincing.
static double jump_between(const struct fit *left, const struct fit *right, size_t names) {
    double strongest = 0;
    for (size_t name = 0; name < names; name++) {
        const struct trend *from = &left->trends[name], *to = &right->trends[name];
        double jump = trend_share(to, right->bins.first) - trend_share(from, left->bins.end);
        // A piece of a curve may be too short for its slope to convince.
        double between_lines = trend_line(to, right->bins.first) - trend_line(from, left->bins.end);
        if (fabs(jump) < LEAST_JUMP_IN_DRIFT && between_lines / jump < 0.5)
            continue;
        double error =
            sqrt(trend_variance(to, right->bins.first) + trend_variance(from, left->bins.end));
        double drift = fabs(from->slope) * (double)(left->bins.end - left->bins.first) +
                       fabs(to->slope) * (double)(right->bins.end - right->bins.first);
        double least = fmax(LEAST_JUMP, fmin(drift, LEAST_JUMP_IN_DRIFT));
        strongest = fmax(strongest, fabs(jump) / fmax(least, CONVINCING_ERRORS * error));
    }
    return strongest;
}

// Joins neighbours, the most alike first, until each cut is a jump. Returns how many are left.
static size_t join_alike(struct fit *fits, size_t count, const struct shares *shares) {
    for (;; count--) {
        size_t weakest = 0;
        double least = 1;
        for (size_t i = 1; i < count; i++) {
            double jump = jump_between(&fits[i - 1], &fits[i], shares->names);
            if (jump < least) {
                least = jump;
                weakest = i;
            }
        }
        if (!weakest)
            return count;
        struct fit *left = &fits[weakest - 1];
        fit_to(left, shares, (struct stretch){left->bins.first, fits[weakest].bins.end});
        memmove(&fits[weakest], &fits[weakest + 1], (count - weakest - 1) * sizeof *fits);
    }
}

// Whether all but one name are still there, in like proportions.
static bool rest_goes_on(const struct mix *before, const struct mix *after, size_t names,
                         size_t except) {
    double old_rest = 1 - before->of[except], new_rest = 1 - after->of[except], overlap = 0;
    if (fmin(old_rest, new_rest) < LEAST_REST)
        return false;
    for (size_t name = 0; name <= names; name++)
        if (name != except)
            overlap += fmin(before->of[name] / old_rest, after->of[name] / new_rest);
    return overlap >= SAME_WORK;
}

// When one name gets dearer, all others fall together, and the other way round.
static struct shift shift_between(struct mix before, struct mix after, size_t names) {
    size_t riser = 0, faller = 0;
    double rises[MOST_NAMES] = {0};
    for (size_t name = 0; name < names; name++) {
        rises[name] = after.of[name] - before.of[name];
        riser = rises[name] > rises[riser] ? name : riser;
        faller = rises[name] < rises[faller] ? name : faller;
    }
    size_t name = rises[riser] >= -LEADING_RISE * rises[faller] ? riser : faller;
    bool same_work = rest_goes_on(&before, &after, names, name);
    if (!same_work && rises[riser] >= LEAST_JUMP)
        name = riser;
    struct shift shift = {.kind = same_work ? SHIFT_SUDDEN : SHIFT_PHASE,
                          .name = name,
                          .before = before.of[name],
                          .after = after.of[name]};
    if (same_work && rises[name] > 0 && (shift.before >= RARE || shift.after >= LEAST_NEW_SLOWDOWN))
        shift.lost = rises[name] / (1 - shift.before);
    return shift;
}

// By work rather than by time, which a busy machine or MPI's start-up would stretch.
static double part_of_run(const struct shares *shares, size_t first, size_t end) {
    double part = 0, whole = 0;
    for (size_t bin = 0; bin < shares->bins; bin++) {
        whole += shares->wholes[bin];
        part += bin >= first && bin < end ? shares->wholes[bin] : 0;
    }
    return whole > 0 ? part / whole : 0;
}

static void add_jump(struct phasing *phasing, const struct shares *shares, const struct fit *left,
                     const struct fit *right) {
    size_t names = shares->names;
    struct shift shift = shift_between(mix_at(left, names, left->bins.end),
                                       mix_at(right, names, right->bins.first), names);
    shift.bins = right->bins;
    bool comes_or_goes = shift.kind == SHIFT_PHASE || fmin(shift.before, shift.after) < RARE;
    if (fmin(part_of_run(shares, 0, left->bins.end),
             part_of_run(shares, right->bins.first, shares->bins)) >=
        (comes_or_goes ? OUTER_PHASE_SHARE : OUTER_SHARE))
        VECTOR_PUSH(phasing->shifts, shift);
}

// A large drift is a curve, since a share cannot grow without bound. So its share at one end comes
// from the shortest line there that is still sure.
static double share_at_end(const struct shares *shares, const struct shift *drift, bool last) {
    struct stretch all = drift->bins;
    double size = fabs(drift->after - drift->before), error = END_ERROR * size;
    for (size_t parts = 8; size > LEAST_CURVE && parts > 1; parts /= 2) {
        size_t bins = (all.end - all.first) / parts;
        struct stretch outer = last ? (struct stretch){all.end - bins, all.end}
                                    : (struct stretch){all.first, all.first + bins};
        struct trend trend = trend_of(shares, outer, drift->name);
        if (4 * trend.mean_variance < error * error) // a line's ends have twice the mean's error
            return fmin(fmax(trend_line(&trend, last ? all.end : all.first), 0), 1 - LEAST_REST);
    }
    return last ? drift->after : drift->before;
}

static void add_drift(struct phasing *phasing, const struct shares *shares, const struct fit *fit) {
    size_t names = shares->names;
    struct shift shift = shift_between(mix_at(fit, names, fit->bins.first),
                                       mix_at(fit, names, fit->bins.end), names);
    if (fabs(shift.after - shift.before) < LEAST_DRIFT ||
        part_of_run(shares, fit->bins.first, fit->bins.end) < SHORTEST_DRIFT)
        return;
    shift.kind = SHIFT_DRIFT;
    shift.bins = fit->bins;
    double before = share_at_end(shares, &shift, false);
    shift.after = share_at_end(shares, &shift, true);
    shift.before = before;
    if (shift.lost > 0)
        shift.lost = fmax(fit->trends[shift.name].mean - before, 0) / (1 - before);
    VECTOR_PUSH(phasing->shifts, shift);
}

static struct phase phase_of(const struct fit *fit, size_t names) {
    size_t leader = 0;
    for (size_t name = 1; name < names; name++)
        leader = fit->trends[name].mean > fit->trends[leader].mean ? name : leader;
    return (struct phase){fit->bins, leader, fit->trends[leader].mean};
}

static bool lasts(const struct shares *shares, struct stretch bins) {
    double seconds = 0;
    for (size_t bin = bins.first; bin < bins.end; bin++)
        seconds += shares->wholes[bin];
    return seconds >= FEWEST_SAMPLES * shares->sample &&
           part_of_run(shares, bins.first, bins.end) >= SHORTEST_PHASE;
}

// Gives the bins between two phases to the one that each side of the best cut is more like.
static void close_gap(struct fit *left, struct fit *right, const struct shares *shares) {
    struct mix before = mix_at(left, shares->names, left->bins.end),
               after = mix_at(right, shares->names, right->bins.first);
    double gain = 0, best = 0;
    for (size_t bin = left->bins.end; bin < right->bins.first; bin++) {
        for (size_t name = 0; shares->wholes[bin] > 0 && name < shares->names; name++) {
            double share = share_in_bin(shares, bin, name);
            gain += shares->wholes[bin] *
                    (pow(share - after.of[name], 2) - pow(share - before.of[name], 2));
        }
        if (gain > best) {
            best = gain;
            left->bins.end = bin + 1;
        }
    }
    right->bins.first = left->bins.end;
}

// `fits` has room for all the pieces. Returns the number of phases.
static size_t fit_phases(struct fit *fits, const struct shares *shares,
                         const struct stretch *pieces, size_t piece_count) {
    size_t count = 0, lasting = 0;
    for (size_t i = 0; i < piece_count; i++) {
        if (pieces[i].end - pieces[i].first < FEWEST_BINS)
            continue;
        fit_to(&fits[count], shares, pieces[i]);
        count += isfinite(fits[count].trends->mean_variance);
    }
    count = join_alike(fits, count, shares);
    for (size_t i = 0; i < count; i++)
        if (lasts(shares, fits[i].bins))
            memmove(&fits[lasting++], &fits[i], sizeof *fits);
    count = join_alike(fits, lasting, shares);
    for (size_t i = 1; i < count; i++)
        close_gap(&fits[i - 1], &fits[i], shares);
    return count;
}

struct phasing phasing_of(const struct shares *shares) {
    struct phasing phasing = {0};
    AUTO_FREE struct stretch *pieces = allocate(shares->bins + 1, sizeof *pieces);
    size_t piece_count = cut_into_pieces(shares, pieces);
    AUTO_FREE struct fit *fits = allocate(piece_count + 1, sizeof *fits);
    size_t count = fit_phases(fits, shares, pieces, piece_count);
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(phasing.phases, phase_of(&fits[i], shares->names));
        if (i)
            add_jump(&phasing, shares, &fits[i - 1], &fits[i]);
        add_drift(&phasing, shares, &fits[i]);
    }
    return phasing;
}

void phasing_free(struct phasing *phasing) {
    VECTOR_FREE(phasing->phases);
    VECTOR_FREE(phasing->shifts);
}
