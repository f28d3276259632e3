#include "analysis/listings/tree.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/main_lines.h"
#include "analysis/engine/measure.h"
#include "analysis/engine/mpi_entries.h"
#include "analysis/engine/paths.h"
#include "analysis/engine/transfers.h"
#include "analysis/listings/top.h"

#include <math.h>
#include <string.h>

static uint32_t add_row(struct loose_rows *tree, uint32_t parent, struct label label) {
    return loose_rows_add(tree, parent, (struct row){.label = label});
}

// For each path, the largest value on any rank, at or below it; negative if there is nothing there
// at all. A count of calls can be larger below than above.
static double *sizes_of(const struct paths *paths, const struct column_spread *spread,
                        enum statistic statistic) {
    double *sizes = allocate(paths->group.count, sizeof *sizes);
    for (size_t path = paths->group.count; path--;) {
        struct spread total = spread_of_total(spread, path);
        uint32_t above = paths->parent.items[path];
        sizes[path] = fmax(sizes[path], spread_size(&total, statistic));
        if (above != NO_ID)
            sizes[above] = fmax(sizes[above], sizes[path]);
        if (sizes[path] == 0 && !(fabs(reduced_self(spread, path, statistic)) > 0))
            sizes[path] = -1;
    }
    return sizes;
}

// Whether `prune` would make over `most` rows. A path is never larger than the one above it.
static bool is_too_large(const struct paths *paths, const double *sizes, double smallest,
                         size_t most) {
    AUTO_FREE bool *has_other = allocate(paths->group.count + 1, sizeof *has_other); // top first
    size_t count = 0;
    for (size_t path = 0; path < paths->group.count && count <= most; path++) {
        uint32_t above = paths->parent.items[path];
        if (sizes[path] < 0 || (above != NO_ID && (sizes[above] < 0 || sizes[above] < smallest)))
            continue;
        bool gathered = paths->group.items[path] != NO_ID && sizes[path] < smallest;
        count += !gathered || !has_other[above + 1];
        has_other[above + 1] |= gathered;
    }
    return count > most;
}

// Raises the threshold until there are no more than `most` rows.
static double threshold_for(const struct paths *paths, const double *sizes, double whole,
                            double threshold, size_t most) {
    while (most && threshold <= 1 && paths->group.count > most &&
           is_too_large(paths, sizes, threshold * whole, most))
        threshold = raised_threshold(threshold);
    return threshold;
}

// Returns each path's row in the pruned tree, and sets `shown` where the path is a row itself.
static uint32_t *prune(const struct paths *paths, const struct groups *groups, const double *sizes,
                       double smallest, struct loose_rows *tree, bool *shown) {
    uint32_t *row_of = allocate(paths->group.count, sizeof *row_of);
    AUTO(id_map_free) struct id_map other_under = {0};
    for (size_t path = 0; path < paths->group.count; path++) {
        uint32_t above = paths->parent.items[path], group = paths->group.items[path];
        uint32_t parent = above == NO_ID ? NO_ID : row_of[above];
        if (above != NO_ID && !shown[above]) {
            row_of[path] = parent;
        } else if (sizes[path] < 0) {
            row_of[path] = NO_ID;
        } else if (group != NO_ID && sizes[path] < smallest) {
            row_of[path] = id_map_intern(&other_under, parent, (uint32_t)tree->rows.count);
            if (row_of[path] == tree->rows.count)
                add_row(tree, parent, label_of_remainder("other"));
        } else {
            shown[path] = true;
            row_of[path] = add_row(tree, parent,
                                   group == NO_ID ? groups->outside : groups->labels.items[group]);
        }
    }
    return row_of;
}

static uint32_t follow(const uint32_t *row_of, uint32_t path) {
    return path == NO_ID ? NO_ID : row_of[path];
}

// An "other" row is measured like the rest, so that its spread over ranks is true.
static void replan(struct paths *paths, const struct query *query, const uint32_t *row_of,
                   const bool *shown, const struct loose_rows *tree) {
    struct plan *plan = &paths->plan;
    for (size_t i = 0; i < query->table->nodes.count; i++) {
        uint32_t path = plan->total_row[i];
        uint32_t above = path == NO_ID ? NO_ID : paths->parent.items[path];
        bool buried = above != NO_ID && !shown[above];
        plan->self_row[i] = follow(row_of, plan->self_row[i]);
        plan->total_row[i] = plan->calls_row[i] = buried ? NO_ID : follow(row_of, path);
    }
    plan->outside_row = follow(row_of, plan->outside_row);
    plan->row_count = tree->rows.count;
    if (plan->row_parent)
        plan->row_parent = tree->parent.items;
}

static void mark_rows(const struct query *query, const struct plan *plan, struct row *rows) {
    AUTO_FREE bool *called = allocate(plan->row_count, sizeof *called);
    for (size_t i = 1; rows && i < query->table->nodes.count; i++) {
        uint32_t row = plan->total_row[i], frame = query->table->nodes.items[i].frame;
        uint32_t holder = plan->self_row[i];
        if (row == NO_ID && holder != NO_ID && !plan->row_parent &&
            query->reach[i] != REACH_DROPPED)
            rows[holder].recursive |=
                rows[holder].label.function == query->profile->frames.items[frame].function;
        if (row == NO_ID || rows[row].label.function == NO_ID)
            continue;
        called[row] |= !(query->profile->frames.items[frame].flags & FRAME_INLINED);
        rows[row].inlined = !called[row];
    }
}

static void give_values(struct row *row, const struct column_spread *spread, size_t index,
                        enum statistic statistic) {
    struct label label = row->label;
    *row = row_of_spread(spread, index, statistic);
    row->label = label;
}

static void measure_tree(const struct query *query, const struct plan *plan,
                         struct tree_options options, struct loose_rows *tree,
                         struct listing *listing) {
    if (options.values_only) {
        AUTO(column_spread_free)
        struct column_spread spread =
            spread_of_column(query, plan, query_column(query, query->metric));
        for (size_t i = 0; i < tree->rows.count; i++)
            give_values(&tree->rows.items[i], &spread, i, query->statistic);
        return;
    }
    AUTO_FREE struct row *rows = measure_rows(query, plan, listing);
    for (size_t i = 0; i < tree->rows.count; i++) {
        rows[i].label = tree->rows.items[i].label;
        tree->rows.items[i] = rows[i];
    }
    mark_rows(query, plan, tree->rows.items);
    if (query->timed)
        mark_unfinished_transfers(query, plan, tree->rows.items);
    if (!options.inverted && tree->rows.count)
        mark_main_lines(query, plan, false, tree->rows.items);
}

static void find_overlap(struct loose_rows *tree, struct listing *listing) {
    struct row *rows = tree->rows.items;
    // The outermost come first.
    AUTO_FREE double *inside = allocate(tree->rows.count + 1, sizeof *inside);
    for (size_t i = 0; i < tree->rows.count; i++)
        inside[tree->parent.items[i] + 1] += rows[i].total;
    double noise = 1e-9 * listing->total;
    for (size_t i = 0; i < tree->rows.count; i++) {
        double excess = inside[i + 1] + rows[i].self - rows[i].total;
        rows[i].overlap = excess > noise ? excess : 0;
    }
    listing->overlap = inside[0] - listing->total > noise ? inside[0] - listing->total : 0;
}

static int by_falling_total(const struct row *a, const struct row *b, const void *context) {
    (void)context;
    int order = compare_falling(a->total, b->total);
    return order ? order : strcmp(a->label.name, b->label.name);
}

bool row_is_gathered(const struct row *row) {
    return row->label.kind == ROW_OTHER && !strcmp(row->label.name, "other");
}

static bool has_gathered(const struct row *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (row_is_gathered(&rows[i]))
            return true;
    return false;
}

bool tree_has_gathered(const struct listing *tree) {
    return has_gathered(tree->rows.items, tree->rows.count);
}

// Spoils the paths' plan.
static void list_paths(const struct query *query, const struct groups *groups, struct paths *paths,
                       struct tree_options options, struct listing *listing) {
    if (paths->cut_short)
        VECTOR_PUSH(listing->warnings,
                    "The inverted tree is too large to follow to its end, so its deepest rows have "
                    "callers that are not shown. Their totals are right.");

    struct loose_rows tree = {0};
    struct column_spread spread =
        spread_of_column(query, &paths->plan, query_column(query, query->metric));
    double *sizes = sizes_of(paths, &spread, query->statistic);
    listing->total = spread_reduce(&spread.whole, query->statistic);
    listing->threshold =
        threshold_for(paths, sizes, fabs(listing->total), options.threshold, options.most_rows);
    AUTO_FREE bool *shown = allocate(paths->group.count, sizeof *shown);
    AUTO_FREE uint32_t *row_of =
        prune(paths, groups, sizes, listing->threshold * fabs(listing->total), &tree, shown);
    free(sizes);
    if (!options.values_only || has_gathered(tree.rows.items, tree.rows.count)) {
        column_spread_free(&spread);
        replan(paths, query, row_of, shown, &tree);
        measure_tree(query, &paths->plan, options, &tree, listing);
    } else {
        for (size_t path = 0; tree.rows.count && path < paths->group.count; path++)
            if (shown[path])
                give_values(&tree.rows.items[row_of[path]], &spread, path, query->statistic);
        column_spread_free(&spread);
    }
    if (listing_adds_up(listing) && !options.inverted &&
        (query->profile->metrics.items[query->metric].flags & METRIC_CONCURRENT))
        find_overlap(&tree, listing);
    arrange_rows(listing, &tree, by_falling_total, NULL);
}

static void list_inverted(const struct query *query, const struct groups *groups,
                          const struct paths *forward, struct tree_options options,
                          struct listing *listing) {
    AUTO(paths_free) struct paths paths;
    paths_from_leaves(&paths, query, forward, options.threshold);
    list_paths(query, groups, &paths, options, listing);
}

static bool has_no_paths(const struct query *query) {
    return groups_runners(query->selection->grouping) || query->selection->grouping == BY_ACTIVITY;
}

void list_tree_and_inverse(const struct query *query, struct tree_options options,
                           struct listing *listing, double threshold, struct listing *inverse) {
    if (has_no_paths(query)) {
        list_top(query, listing);
        if (inverse)
            list_top(query, inverse);
        return;
    }
    AUTO(groups_free) struct groups groups;
    AUTO(paths_free) struct paths paths;
    listing_start(listing, query);
    groups_assign(&groups, query, false, listing);
    if (options.end_at_mpi)
        groups_end_at_mpi(&groups, query);
    paths_from_callers(&paths, query, &groups, options.fold_recursion);
    if (inverse) {
        struct tree_options turned = options;
        turned.inverted = true;
        turned.threshold = threshold;
        listing_start(inverse, query);
        list_inverted(query, &groups, &paths, turned, inverse);
    }
    if (options.inverted)
        list_inverted(query, &groups, &paths, options, listing);
    else
        list_paths(query, &groups, &paths, options, listing);
}

void list_tree(const struct query *query, struct tree_options options, struct listing *listing) {
    list_tree_and_inverse(query, options, listing, 0, NULL);
}
