#include "model/merge_tables.h"

#include "model/translate.h"

#include <math.h>

struct table_merge {
    const struct merge *merge;
    struct table *sum;
    const struct table *part;
    size_t earlier_nodes;      // how many the sum had before this part
    uint32_t *nodes, *columns; // the sum's id for each of the part's
    double *factors;           // for each of the part's columns, to the sum's raw units
    VECTOR(uint32_t) unstated; // the sum's columns that the part lacks, though it has the metric
};

double larger_of(double a, double b) {
    return isnan(a) || isnan(b) ? NAN : fmax(a, b);
}

static bool has_metric(const struct table *table, uint32_t metric) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].metric == metric)
            return true;
    return false;
}

static const struct series *find_series(const struct table *table, enum series_kind kind) {
    for (size_t i = 0; i < table->series.count; i++)
        if (table->series.items[i].kind == kind)
            return &table->series.items[i];
    return NULL;
}

static const char *metric_name(const struct profile *profile, uint32_t metric) {
    return text_of(profile, profile->metrics.items[metric].name);
}

static bool check_rank_detail(const struct table_merge *tables, struct error *error) {
    const struct merge *merge = tables->merge;
    if (merge->as_rank || !merge->earlier_ranks)
        return true;
    bool reduced = table_is_reduced(tables->part);
    if (tables->sum->series.count && tables->part->series.count &&
        reduced != table_is_reduced(tables->sum))
        return fail(error, "one file has each rank's values and another only a summary of ranks");
    if (!reduced)
        return true;
    if (merge->part->ranks.count != merge->earlier_ranks)
        return fail(error, "means over %zu and over %zu ranks cannot be added",
                    merge->earlier_ranks, merge->part->ranks.count);
    if (tables->sum->series.count &&
        !(find_series(tables->part, SERIES_MEAN) && find_series(tables->sum, SERIES_MEAN)))
        return fail(error, "a file has only extremes over ranks, which cannot be added");
    return true;
}

static bool check_match(const struct table_merge *tables, struct error *error) {
    static const char *const shapes[] = {"call tree", "call graph", "flat table"};
    if (tables->sum->shape != tables->part->shape)
        return fail(error, "it is a %s here, and a %s in an earlier file",
                    shapes[tables->part->shape], shapes[tables->sum->shape]);
    for (size_t i = 0; i < tables->part->columns.count; i++) {
        uint32_t own = tables->part->columns.items[i].metric, metric = tables->merge->metrics[own];
        for (enum column_role role = COLUMN_SELF; role <= COLUMN_TOTAL; role++)
            if (has_metric(tables->sum, metric) &&
                (table_find_column(tables->sum, metric, role) == NO_ID) !=
                    (table_find_column(tables->part, own, role) == NO_ID))
                return fail(error, "only some of the files state its %s cost",
                            role == COLUMN_SELF ? "self" : "total");
    }
    return check_rank_detail(tables, error);
}

// Where one side has a metric but not, say, its calls, those are unknown and not zero.
static void join_columns(struct table_merge *tables) {
    const struct merge *merge = tables->merge;
    struct table *sum = tables->sum;
    size_t earlier = sum->columns.count, count = tables->part->columns.count;
    AUTO_FREE bool *in_sum = allocate(merge->sum->metrics.count, sizeof *in_sum);
    AUTO_FREE bool *in_part = allocate(merge->sum->metrics.count, sizeof *in_part);
    AUTO_FREE bool *stated = allocate(earlier + count, sizeof *stated);
    for (size_t i = 0; i < earlier; i++)
        in_sum[sum->columns.items[i].metric] = true;
    for (size_t i = 0; i < count; i++) {
        struct column column = tables->part->columns.items[i];
        uint32_t metric = merge->metrics[column.metric];
        uint32_t id = tables->columns[i] = table_column(sum, metric, column.role);
        if (id >= earlier && in_sum[metric])
            table_forget_column(sum, id);
        stated[id] = in_part[metric] = true;
        bool counts = column.role == COLUMN_SAMPLES || column.role == COLUMN_CALLS;
        tables->factors[i] = counts ? 1
                                    : merge->part->metrics.items[column.metric].scale /
                                          merge->sum->metrics.items[metric].scale;
    }
    for (uint32_t i = 0; i < earlier; i++)
        if (!stated[i] && in_part[sum->columns.items[i].metric])
            VECTOR_PUSH(tables->unstated, i);
}

static void add_series(struct table_merge *tables, const struct series *series, uint32_t target) {
    size_t width = tables->part->columns.count;
    bool holds_ranks = series->kind == SERIES_MIN_RANK || series->kind == SERIES_MAX_RANK;
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        double *sums = table_cell(tables->sum, target, tables->nodes[series->nodes.items[cell]]);
        for (size_t i = 0; i < width; i++) {
            double value = series->values.items[cell * width + i];
            double *sum = &sums[tables->columns[i]];
            value *= holds_ranks ? 1 : tables->factors[i];
            bool longest = tables->part->columns.items[i].role == COLUMN_LONGEST;
            *sum = longest ? larger_of(*sum, value) : *sum + value;
        }
        for (size_t i = 0; i < tables->unstated.count; i++)
            sums[tables->unstated.items[i]] = NAN;
    }
    table_rest_series(tables->sum, target);
}

// A reduced series says nothing of the nodes that it has no cell for. `ids` maps to the sum's
// nodes, and is NULL if the series is the sum's own.
static void forget_absent(struct table *sum, uint32_t target, const struct series *series,
                          size_t node_count, const uint32_t *ids) {
    AUTO_FREE bool *present = allocate(node_count, sizeof *present);
    for (size_t cell = 0; cell < series->nodes.count; cell++)
        present[series->nodes.items[cell]] = true;
    for (uint32_t node = 0; node < node_count; node++) {
        if (present[node])
            continue;
        double *values = table_cell(sum, target, ids ? ids[node] : node);
        for (size_t i = 0; i < sum->columns.count; i++)
            values[i] = NAN;
    }
}

static void add_reduced(struct table_merge *tables, const struct series *series, uint32_t target) {
    add_series(tables, series, target);
    forget_absent(tables->sum, target, series, tables->part->nodes.count, tables->nodes);
}

// Means add. The extreme of a sum is not the sum of extremes, so those are lost.
static void add_means(struct table_merge *tables) {
    struct table *sum = tables->sum;
    uint32_t mean = table_series(sum, SERIES_MEAN, NO_ID);
    forget_absent(sum, mean, &sum->series.items[mean], tables->earlier_nodes, NULL);
    add_reduced(tables, find_series(tables->part, SERIES_MEAN), mean);
    for (uint32_t i = 0; i < sum->series.count; i++)
        if (i != mean) {
            sum->series.items[i].nodes.count = sum->series.items[i].values.count = 0;
            table_rest_series(sum, i);
        }
}

// Over a single rank, the mean and both extremes are that rank's value.
static void add_summary_as_rank(struct table_merge *tables) {
    const struct series *series = NULL;
    for (enum series_kind kind = SERIES_MEAN; !series && kind <= SERIES_MAX; kind++)
        series = find_series(tables->part, kind);
    if (series)
        add_reduced(tables, series,
                    table_series(tables->sum, SERIES_THREAD, tables->merge->main_thread));
}

static void add_values(struct table_merge *tables) {
    const struct table *part = tables->part;
    if (table_is_reduced(part) && tables->merge->as_rank) {
        add_summary_as_rank(tables);
    } else if (table_is_reduced(part) && tables->sum->series.count) {
        add_means(tables);
    } else {
        for (uint32_t i = 0; i < part->series.count; i++) {
            const struct series *series = table_values(part, i);
            uint32_t thread =
                table_is_reduced(part) ? NO_ID : tables->merge->threads[series->thread];
            add_series(tables, series, table_series(tables->sum, series->kind, thread));
        }
    }
}

static bool merge_table(const struct merge *merge, struct table *sum, const struct table *part,
                        struct error *error) {
    struct table_merge tables = {
        .merge = merge, .sum = sum, .part = part, .earlier_nodes = sum->nodes.count};
    if (!check_match(&tables, error))
        return false;
    tables.nodes = translate_nodes(sum, part, merge->frames);
    tables.columns = allocate(part->columns.count, sizeof *tables.columns);
    tables.factors = allocate(part->columns.count, sizeof *tables.factors);
    join_columns(&tables);
    add_values(&tables);
    free(tables.nodes);
    free(tables.columns);
    free(tables.factors);
    VECTOR_FREE(tables.unstated);
    return true;
}

// The first of the sum's tables that shares a metric with `part` and is not taken, or a new one.
static struct table *choose_table(const struct merge *merge, const struct table *part,
                                  bool *taken) {
    for (size_t id = 0; id < merge->sum->tables.count; id++)
        for (size_t i = 0; !taken[id] && i < part->columns.count; i++)
            if (has_metric(merge->sum->tables.items[id],
                           merge->metrics[part->columns.items[i].metric])) {
                taken[id] = true;
                return merge->sum->tables.items[id];
            }
    taken[merge->sum->tables.count] = true;
    return profile_add_table(merge->sum, part->shape);
}

// Only the first table with a metric counts, so both sides' values must end up in that one.
static bool check_home(const struct merge *merge, const struct table *sum, const struct table *part,
                       struct error *error) {
    for (size_t i = 0; i < part->columns.count; i++) {
        uint32_t own = part->columns.items[i].metric;
        const struct table *home = profile_table_of(merge->sum, merge->metrics[own]);
        if (home && (home == sum) != (profile_table_of(merge->part, own) == part))
            return fail(error, "the files keep '%s' together with different metrics",
                        metric_name(merge->part, own));
    }
    return true;
}

bool merge_tables(const struct merge *merge, struct error *error) {
    AUTO_FREE bool *taken =
        allocate(merge->sum->tables.count + merge->part->tables.count, sizeof *taken);
    bool ok = true;
    for (size_t i = 0; ok && i < merge->part->tables.count; i++) {
        const struct table *part = merge->part->tables.items[i];
        if (!part->columns.count)
            continue;
        struct table *sum = choose_table(merge, part, taken);
        ok = (check_home(merge, sum, part, error) && merge_table(merge, sum, part, error)) ||
             fail_in(error, "cannot add up metric '%s'",
                     metric_name(merge->part, part->columns.items[0].metric));
    }
    return ok;
}
