#include "analysis/compare/diff.h"

#include "analysis/compare/diff_budget.h"
#include "analysis/compare/diff_words.h"
#include "analysis/compare/noise.h"
#include "analysis/engine/abilities.h"
#include "analysis/engine/activities.h"
#include "analysis/engine/arrange.h"
#include "analysis/listings/top.h"
#include "analysis/listings/tree.h"

#include <math.h>
#include <string.h>

#define SMALLEST_TIME 0.001 // of the whole; a timed row this small is within any run's jitter

// An entry has each of these for every run.
enum value {
    SELF,
    TOTAL,
    CALLS,
    SELF_VARIANCE, // these two where the profile states them, else 0
    TOTAL_VARIANCE,
    VALUES
};

struct comparing {
    struct diff *diff;
    size_t old_count, count;
    double *wholes;          // by run
    double *whole_variances; // the same
    double per_sample[2];    // by side
    bool exact, has_calls;
    bool total_is_sampled; // it is samples times a period, as in other profilers' files
};

static double *values_of(const struct comparing *comparing, uint32_t entry, enum value value) {
    return alignment_values(&comparing->diff->alignment, entry) + value * comparing->count;
}

static void align_listing(struct comparing *comparing, size_t run, const struct listing *listing,
                          bool full_names) {
    struct alignment *alignment = &comparing->diff->alignment;
    AUTO_FREE uint32_t *parent = parents_of_rows(listing);
    AUTO_FREE uint32_t *entry = allocate(listing->rows.count, sizeof *entry);
    double listed = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        entry[i] = alignment_entry(alignment, parent[i] == NO_ID ? NO_ID : entry[parent[i]],
                                   &row->label, full_names);
        values_of(comparing, entry[i], SELF)[run] += row->self;
        values_of(comparing, entry[i], TOTAL)[run] += row->total;
        values_of(comparing, entry[i], CALLS)[run] += row->calls;
        values_of(comparing, entry[i], SELF_VARIANCE)[run] += fmax(row->self_variance, 0);
        values_of(comparing, entry[i], TOTAL_VARIANCE)[run] += fmax(row->total_variance, 0);
        comparing->has_calls |= !isnan(row->calls);
        comparing->diff->of_totals |= isnan(row->self);
        listed += row->self;
    }
    // A table may leave rows out, and threads may overlap.
    if (listing_adds_up(listing) && fabs(listing->total - listed) > 1e-9 * fabs(listing->total)) {
        struct label label = label_of_remainder("[unaccounted]");
        uint32_t rest = alignment_entry(alignment, NO_ID, &label, true);
        values_of(comparing, rest, SELF)[run] = values_of(comparing, rest, TOTAL)[run] =
            listing->total - listed;
    }
}

static bool read_run(struct comparing *comparing, size_t index, const struct run *run,
                     struct selection selection, bool tree, struct error *error) {
    AUTO(query_close) struct query query;
    AUTO(listing_free) struct listing listing = {0};
    struct diff *diff = comparing->diff;
    if (!query_open(&query, run->profile, &selection, error) ||
        (tree && !need_paths(&query, error)))
        return fail_in(error, "%s", run->name);
    if (is_of_heap(query_metric(&query)->meaning))
        selection.folding = FOLD_INTERNALS; // which the query sees, since it borrows this
    else if (query_drop_activities(&query, ACTIVITY_BIT(ACTIVITY_YIELDING)))
        VECTOR_PUSH(query.warnings,
                    copy_text("Idle threads spinning in sched_yield are left out."));
    if (tree)
        list_tree(&query, (struct tree_options){0}, &listing);
    else if (groups_runners(selection.grouping))
        list_top(&query, &listing);
    else
        list_top_over_stages(&query, &listing);
    align_listing(comparing, index, &listing, selection.full_names);
    comparing->wholes[index] = listing.total;
    comparing->whole_variances[index] = fmax(listing.variance, 0);
    comparing->total_is_sampled |=
        !(run->profile->metrics.items[query.metric].flags & METRIC_STACKS_CHECKED);
    if (listing.samples > 0)
        comparing->per_sample[index >= comparing->old_count] = listing.total / listing.samples;
    if (index == 0) {
        diff->listing.metric = listing.metric;
        diff->listing.metric_words = listing.metric_words;
        diff->listing.meaning = listing.meaning;
        diff->listing.unit = listing.unit;
        diff->listing.unit_name = listing.unit_name;
        diff->listing.grouping = listing.grouping;
        diff->listing.statistic = listing.statistic;
        diff->listing.rank_count = listing.rank_count;
        comparing->exact = listing.unit != UNIT_SECONDS && isnan(listing.samples) &&
                           listing.meaning != MEANING_EFFORT;
    }
    for (size_t i = 0; i < listing.warnings.count; i++)
        VECTOR_PUSH(diff->listing.warnings,
                    listing_text(&diff->listing, "%s: %s", run->name, listing.warnings.items[i]));
    return true;
}

// Where samples only divide a total that is measured, a row's count is binomial; else Poisson.
static struct side side_of(const struct comparing *comparing, const double *values, bool is_new) {
    size_t first = is_new ? comparing->old_count : 0;
    struct side side = {values + first, is_new ? comparing->count - first : comparing->old_count,
                        0};
    double mean = side_mean(side),
           whole = side_mean((struct side){comparing->wholes + first, side.count, 0});
    if (mean > 0 && comparing->total_is_sampled)
        side.sampling_variance = mean * comparing->per_sample[is_new];
    else if (mean > 0 && mean < whole)
        side.sampling_variance = mean * comparing->per_sample[is_new] * (1 - mean / whole);
    return side;
}

static struct change compare(const struct comparing *comparing, const double *values,
                             const double *variances) {
    struct side old = side_of(comparing, values, false), new = side_of(comparing, values, true);
    old.sampling_variance += side_mean(side_of(comparing, variances, false));
    new.sampling_variance += side_mean(side_of(comparing, variances, true));
    struct change change = {.old = side_mean(old),
                            .new = side_mean(new),
                            .noise = noise_between(old, new, comparing->exact)};
    change.delta =
        fabs(change.new - change.old) < 1e-13 * fabs(change.old) ? 0 : change.new - change.old;
    change.self_delta = change.delta;
    change.noise = fmax(change.noise, comparing->exact ? 0 : SMALLEST_TIME * comparing->wholes[0]);
    change.significant = fabs(change.delta) > change.noise;
    change.old_calls = change.new_calls = change.from_calls = change.from_speed = NAN;
    return change;
}

static struct change compare_entry(const struct comparing *comparing, uint32_t entry,
                                   enum value value) {
    return compare(comparing, values_of(comparing, entry, value),
                   values_of(comparing, entry, value == SELF ? SELF_VARIANCE : TOTAL_VARIANCE));
}

static struct change change_of(const struct comparing *comparing, uint32_t entry, bool of_totals) {
    struct change change = compare_entry(comparing, entry, of_totals ? TOTAL : SELF);
    change.label = comparing->diff->alignment.entries.items[entry].label;
    change.self_delta = compare_entry(comparing, entry, SELF).delta;
    if (!comparing->has_calls)
        return change;
    change.old_calls = side_mean(side_of(comparing, values_of(comparing, entry, CALLS), false));
    change.new_calls = side_mean(side_of(comparing, values_of(comparing, entry, CALLS), true));
    change.from_calls = change.old_calls == 0
                            ? change.delta
                            : (change.new_calls - change.old_calls) * change.old / change.old_calls;
    change.from_speed = change.delta - change.from_calls;
    return change;
}

static int by_falling_change(const struct row *a, const struct row *b, const void *context) {
    (void)context;
    int order = compare_falling(fabs(a->self), fabs(b->self));
    return order ? order : strcmp(a->label.name, b->label.name);
}

static void list_changes(struct diff *diff, struct diff_options options) {
    const struct aligned *entries = diff->alignment.entries.items;
    size_t count = diff->changes.count;
    double smallest = options.threshold * fmax(diff->whole.old, diff->whole.new);
    AUTO_FREE bool *kept = allocate(count, sizeof *kept);
    for (size_t i = count; i--;) {
        const struct change *change = &diff->changes.items[i];
        double size = options.by_size ? fmax(change->old, change->new) : fabs(change->delta);
        kept[i] |= options.tree ? size >= smallest : change->old != 0 || change->new != 0;
        if (kept[i] && entries[i].parent != NO_ID)
            kept[entries[i].parent] = true;
    }
    struct loose_rows loose = {0};
    AUTO_FREE uint32_t *place = allocate(count, sizeof *place);
    for (uint32_t i = 0; i < count; i++) {
        struct change *change = &diff->changes.items[i];
        uint32_t parent = entries[i].parent;
        change->depth = parent == NO_ID ? 0 : diff->changes.items[parent].depth + 1;
        struct row row = row_unknown(change->label);
        row.position = i;
        row.self = change->delta;
        row.total = change->new;
        row.calls = change->new_calls;
        if (kept[i])
            place[i] = loose_rows_add(&loose, parent == NO_ID ? NO_ID : place[parent], row);
    }
    arrange_rows(&diff->listing, &loose, by_falling_change, NULL);
}

static bool check_common_rows(const struct comparing *comparing, struct error *error) {
    bool named[2] = {false, false};
    for (uint32_t i = 0; i < comparing->diff->changes.count; i++) {
        struct change total = compare_entry(comparing, i, TOTAL);
        if (comparing->diff->changes.items[i].label.kind == ROW_OTHER)
            continue;
        if (total.old != 0 && total.new != 0)
            return true;
        named[0] |= total.old != 0;
        named[1] |= total.new != 0;
    }
    return !named[0] || !named[1] ||
           fail(error,
                "the profiles have nothing in common: no function or timer of one is in the other");
}

static bool gives_only_maxima(const struct profile *profile, const char *metric) {
    struct selection selection = {.metric = metric};
    AUTO(query_close) struct query query;
    struct error error;
    return query_open(&query, profile, &selection, &error) && query.statistic == STAT_MAX;
}

bool diff_runs(struct diff *diff, const struct run *runs, size_t old_count, size_t count,
               const struct selection *selection, struct diff_options options,
               struct error *error) {
    *diff = (struct diff){.alignment = {.width = VALUES * count}, .listing = {.samples = NAN}};
    struct comparing comparing = {.diff = diff,
                                  .old_count = old_count,
                                  .count = count,
                                  .wholes = allocate(count, sizeof(double)),
                                  .whole_variances = allocate(count, sizeof(double))};
    AUTO_FREE const char **metrics = allocate(count, sizeof *metrics);
    struct selection chosen = *selection;
    chosen.fold_nameless = true;
    chosen.fold_mpi = !options.tree;
    bool valid = find_common_metric(runs, count, selection->metric, metrics, error);
    for (size_t i = 0; valid && i < count; i++)
        if (selection->statistic == STAT_DEFAULT && gives_only_maxima(runs[i].profile, metrics[i]))
            chosen.statistic = STAT_MAX;
    for (size_t i = 0; valid && i < count; i++) {
        chosen.metric = metrics[i];
        valid = read_run(&comparing, i, &runs[i], chosen, options.tree, error);
    }
    for (uint32_t i = 0; valid && i < diff->alignment.entries.count; i++)
        VECTOR_PUSH(diff->changes, change_of(&comparing, i, options.tree || diff->of_totals));
    valid = valid && check_common_rows(&comparing, error);
    if (valid) {
        diff->whole = compare(&comparing, comparing.wholes, comparing.whole_variances);
        diff->listing.total = diff->whole.old;
        listing_name_selection(&diff->listing, selection, NULL);
        list_changes(diff, options);
        if (diff->listing.unit == UNIT_SECONDS)
            diff_budgets(diff, runs, old_count, count, selection);
        word_diff(diff, runs, old_count, count, options.tree);
    } else {
        diff_free(diff);
    }
    free(comparing.wholes);
    free(comparing.whole_variances);
    return valid;
}

void diff_free(struct diff *diff) {
    VECTOR_FREE(diff->changes);
    VECTOR_FREE(diff->parts);
    VECTOR_FREE(diff->sentences);
    listing_free(&diff->listing);
    alignment_free(&diff->alignment);
}

bool change_exceeds(const struct change *change, double fraction) {
    return change->significant && change->delta > fraction * change->old;
}
