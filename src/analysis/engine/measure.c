#include "analysis/engine/measure.h"

#include "analysis/engine/columns.h"
#include "analysis/engine/reader_pass.h"

#include <math.h>

struct row row_of_spread(const struct column_spread *spread, size_t index,
                         enum statistic statistic) {
    struct row row = row_unknown((struct label){0});
    struct spread total = spread_of_total(spread, index);
    row.self = reduced_self(spread, index, statistic);
    spread_into_row(&total, statistic, &row);
    return row;
}

struct row *measure_values(const struct query *query, const struct plan *plan, double *whole) {
    struct row *rows = allocate(plan->row_count, sizeof *rows);
    AUTO(column_spread_free)
    struct column_spread spread = spread_of_column(query, plan, query_column(query, query->metric));
    for (size_t i = 0; i < plan->row_count; i++)
        rows[i] = row_of_spread(&spread, i, query->statistic);
    *whole = spread_reduce(&spread.whole, query->statistic);
    return rows;
}

// Rows that are being given the values of the table's other columns.
struct measuring {
    const struct query *query;
    const struct plan *plan;
    struct row *rows;
    const bool *has_calls;      // by row
    struct row_column *amounts; // those filled so far, and then zeros
    double *values;             // `width` for each row
    size_t width;
    uint32_t filled;
};

static void take_amounts(struct measuring *measuring, const struct metric *metric,
                         const struct column_spread *spread) {
    uint32_t place = measuring->filled++;
    measuring->amounts[place] =
        (struct row_column){.name = text_of(measuring->query->profile, metric->name),
                            .type = TYPE_AMOUNT,
                            .unit = metric->unit,
                            .meaning = metric->meaning,
                            .place = place + 1};
    for (size_t i = 0; i < measuring->plan->row_count; i++) {
        double *values = measuring->values + i * measuring->width;
        values[place] = reduced_total(spread, i, measuring->query->statistic);
        measuring->rows[i].amounts = (struct amounts){measuring->amounts, values};
    }
}

// Ranks are sampled independently. Which has the extreme is not known here.
static double variance_over_ranks(const struct spread *spread, enum statistic statistic) {
    return statistic == STAT_SUM    ? spread->sum
           : statistic == STAT_MEAN ? spread->sum / (spread->ranks * spread->ranks)
                                    : spread->max;
}

static void take_figure(struct measuring *measuring, enum column_role role, size_t i,
                        const struct column_spread *spread) {
    struct row *row = &measuring->rows[i];
    struct spread self = spread_of_self(spread, i), total = spread_of_total(spread, i);
    if (role == COLUMN_SAMPLES) {
        row->self_samples = self.sum;
        row->total_samples = total.sum;
    } else if (role == COLUMN_VARIANCE) {
        row->self_variance = variance_over_ranks(&self, measuring->query->statistic);
        row->total_variance = variance_over_ranks(&total, measuring->query->statistic);
    } else if (role == COLUMN_CALLS && measuring->has_calls[i]) {
        row->calls = spread_reduce(&total, measuring->query->statistic);
        row->ranks_present = fmax(row->ranks_present, total.ranks_present);
    } else if (role == COLUMN_LONGEST && measuring->has_calls[i]) {
        row->longest = spread_reduce(&total, STAT_MAX);
    } else if (role == COLUMN_INFERRED && measuring->has_calls[i]) {
        row->inferred = total.sum > 0;
    }
}

// Amounts such as flops go with timers; another sampled event is a view of its own.
static bool is_wanted(const struct query *query, struct column column) {
    if (column.role == COLUMN_SELF || column.role == COLUMN_TOTAL)
        return query->timed &&
               query->profile->metrics.items[column.metric].meaning != MEANING_TIMER_TIME;
    if (column.role == COLUMN_SAMPLES || column.role == COLUMN_VARIANCE)
        return column.metric == query->metric;
    return column.role <= COLUMN_INFERRED;
}

static void measure_column(struct measuring *measuring, uint32_t id, struct listing *listing) {
    const struct query *query = measuring->query;
    struct column column = query->table->columns.items[id];
    if (!is_wanted(query, column))
        return;
    AUTO(column_spread_free)
    struct column_spread spread = spread_of_column(query, measuring->plan, id);
    if (column.role == COLUMN_SELF || column.role == COLUMN_TOTAL)
        take_amounts(measuring, &query->profile->metrics.items[column.metric], &spread);
    for (size_t i = 0; i < measuring->plan->row_count; i++)
        take_figure(measuring, column.role, i, &spread);
    if (column.role == COLUMN_SAMPLES)
        listing->samples = spread.whole.sum;
    if (column.role == COLUMN_VARIANCE)
        listing->variance = variance_over_ranks(&spread.whole, query->statistic);
}

static void measure_thread_sums(const struct query *query, const struct plan *plan,
                                struct row *rows) {
    struct rank_reader reader;
    rank_reader_open(&reader, query, plan, query_column(query, query->metric));
    reader.longest_thread = false;
    AUTO(column_spread_free) struct column_spread spread = spread_of_reader(&reader);
    for (size_t i = 0; i < plan->row_count; i++)
        rows[i].thread_sum =
            i == plan->outside_row ? NAN : reduced_total(&spread, i, query->statistic);
}

static void take_values_as_samples(struct measuring *measuring, struct listing *listing) {
    if (!isnan(listing->samples) || measuring->query->ranks.count > 1)
        return;
    listing->samples = listing->total;
    for (size_t i = 0; i < measuring->plan->row_count; i++) {
        measuring->rows[i].self_samples = measuring->rows[i].self;
        measuring->rows[i].total_samples = measuring->rows[i].total;
    }
}

// By row: whether some node gives it a count of calls. The caller frees the result.
static bool *rows_with_calls(const struct query *query, const struct plan *plan) {
    bool *has_calls = allocate(plan->row_count, sizeof *has_calls);
    for (size_t i = 1; i < query->table->nodes.count; i++)
        if (plan->calls_row[i] != NO_ID)
            has_calls[plan->calls_row[i]] |=
                !query->timed ||
                is_timed(function_of(query->profile, query->table->nodes.items[i].frame)->kind);
    return has_calls;
}

static void mark_inferred(const struct query *query, const struct plan *plan, struct row *rows) {
    for (size_t i = 1; i < query->table->nodes.count; i++)
        if (query->profile->frames.items[query->table->nodes.items[i].frame].flags &
                FRAME_INFERRED &&
            plan->calls_row[i] != NO_ID)
            rows[plan->calls_row[i]].inferred = true;
}

static void prepare_columns(const struct query *query, const struct plan *plan) {
    AUTO_FREE uint32_t *columns = allocate(1 + query->table->columns.count, sizeof *columns);
    size_t count = 1;
    columns[0] = query_column(query, query->metric);
    for (uint32_t id = 0; id < query->table->columns.count; id++)
        if (id != columns[0] && is_wanted(query, query->table->columns.items[id]))
            columns[count++] = id;
    reader_pass_prepare_spreads(query, plan, columns, count);
}

struct row *measure_rows(const struct query *query, const struct plan *plan,
                         struct listing *listing) {
    prepare_columns(query, plan);
    AUTO_FREE bool *has_calls = rows_with_calls(query, plan);
    struct measuring measuring = {.query = query,
                                  .plan = plan,
                                  .rows = measure_values(query, plan, &listing->total),
                                  .has_calls = has_calls,
                                  .width = query->timed ? query->table->columns.count : 0};
    listing->amounts = measuring.amounts = allocate(measuring.width + 1, sizeof *measuring.amounts);
    measuring.values = allocate(plan->row_count * measuring.width, sizeof *measuring.values);
    VECTOR_PUSH(listing->blocks, measuring.amounts);
    VECTOR_PUSH(listing->blocks, measuring.values);
    mark_inferred(query, plan, measuring.rows);
    for (uint32_t column = 0; column < query->table->columns.count; column++)
        measure_column(&measuring, column, listing);
    if ((query->profile->metrics.items[query->metric].flags & METRIC_CONCURRENT) && !query->reduced)
        measure_thread_sums(query, plan, measuring.rows);
    if (query_metric(query)->meaning == MEANING_SAMPLES)
        take_values_as_samples(&measuring, listing);
    return measuring.rows;
}

static void add_to_flows(struct flow *flows, const struct query *query, const struct plan *plan,
                         uint32_t column) {
    bool of_calls = query->table->columns.items[column].role == COLUMN_CALLS;
    AUTO_FREE bool *has_calls = of_calls ? rows_with_calls(query, plan) : NULL;
    AUTO(column_spread_free) struct column_spread spread = spread_of_column(query, plan, column);
    for (size_t i = 0; i < plan->row_count; i++) {
        if (of_calls && has_calls[i])
            flows[i].calls = reduced_total(&spread, i, query->statistic);
        flows[i].empty &= !((of_calls ? flows[i].calls : spread_of_total(&spread, i).sum) > 0);
    }
}

struct flow *measure_flows(const struct query *query, const struct plan *plan) {
    struct flow *flows = allocate(plan->row_count, sizeof *flows);
    prepare_columns(query, plan);
    struct column_spread spread = spread_of_column(query, plan, query_column(query, query->metric));
    for (size_t i = 0; i < plan->row_count; i++) {
        struct spread total = spread_of_total(&spread, i);
        flows[i] = (struct flow){spread_reduce(&total, query->statistic), NAN,
                                 !(spread_size(&total, query->statistic) > 0 ||
                                   fabs(reduced_self(&spread, i, query->statistic)) > 0)};
    }
    column_spread_free(&spread);
    for (uint32_t id = 0; id < query->table->columns.count; id++) {
        struct column column = query->table->columns.items[id];
        if (column.role == COLUMN_CALLS ||
            (column.role == COLUMN_SAMPLES && column.metric == query->metric))
            add_to_flows(flows, query, plan, id);
    }
    return flows;
}

bool row_is_empty(const struct row *row) {
    return !(fabs(row->min) > 0 || fabs(row->max) > 0 || fabs(row->self) > 0 ||
             fabs(row->total) > 0) &&
           !(row->calls > 0) && !(row->total_samples > 0);
}
