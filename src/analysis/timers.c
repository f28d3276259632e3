#include "analysis/timers.h"

#include "analysis/meter.h"
#include "analysis/timer_functions.h"
#include "analysis/tree.h"

#include <math.h>

bool has_timers(const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].kind == KIND_TIMER ||
            profile->functions.items[i].kind == KIND_STAGE)
            return profile_find_metric(profile, METRIC_TIME) != NO_ID;
    return false;
}

// A metric's total on each chosen rank, or NULL if the table lacks it. The caller frees them.
static double *totals_by_rank(const struct query *query, const char *metric) {
    uint32_t column = query_column(query, profile_find_metric(query->profile, metric));
    if (column == NO_ID)
        return NULL;
    double *totals = allocate(query->ranks.count, sizeof *totals);
    struct plan plan;
    struct meter meter;
    plan_start(&plan, query);
    meter_open(&meter, query, &plan, column);
    for (size_t i = 0; i < query->ranks.count; i++) {
        meter_read(&meter, query->ranks.items[i].series.items, query->ranks.items[i].series.count);
        totals[i] = meter.whole;
    }
    meter_close(&meter);
    plan_free(&plan);
    return totals;
}

// Frees the values.
static void add_figure(struct timer_table *table, const struct query *query, const char *name,
                       const char *unit, double *values) {
    struct spread spread = {0};
    for (size_t i = 0; values && i < query->ranks.count; i++)
        spread_add(&spread, values[i], query->ranks.items[i].rank->number);
    free(values);
    if (spread.ranks && isfinite(spread.sum))
        VECTOR_PUSH(table->globals,
                    (struct global_figure){name, unit, spread.max, spread.max_rank, spread.min,
                                           spread.sum / spread.ranks, spread.sum});
}

static void add_globals(struct timer_table *table, const struct query *query) {
    double *time = totals_by_rank(query, METRIC_TIME), *rate = totals_by_rank(query, METRIC_FLOPS);
    double *memory = allocate(query->ranks.count, sizeof *memory);
    for (size_t i = 0; i < query->ranks.count; i++) {
        memory[i] = query->ranks.items[i].rank->peak_memory;
        if (rate)
            rate[i] = time ? rate[i] / time[i] * 1e-6 : NAN;
    }
    add_figure(table, query, "time", "seconds", time);
    add_figure(table, query, "flops", "count", totals_by_rank(query, METRIC_FLOPS));
    add_figure(table, query, "MFlop/s", "count", rate);
    add_figure(table, query, "memory", "bytes", memory);
    add_figure(table, query, "messages", "count", totals_by_rank(query, METRIC_MESSAGES));
    add_figure(table, query, "volume", "bytes", totals_by_rank(query, METRIC_BYTES));
    add_figure(table, query, "reductions", "count", totals_by_rank(query, METRIC_REDUCTIONS));
}

bool timer_table_build(struct timer_table *table, const struct profile *profile,
                       struct selection selection, struct timer_options options,
                       struct error *error) {
    *table = (struct timer_table){.profile = profile};
    if (profile_find_metric(profile, METRIC_TIME) == NO_ID)
        return fail(error, "this profile has no timers, since the program marks none (see "
                           "nestprof.h). `nestprof tree` shows its call paths");
    selection.metric = selection.metric ? selection.metric : METRIC_TIME;
    if (selection.grouping == BY_FUNCTION)
        selection.grouping = BY_TIMER;
    struct query query;
    if (!query_open(&query, profile, &selection, error))
        return false;
    list_tree(&query, (struct tree_options){.threshold = options.threshold}, &table->listing);
    add_globals(table, &query);
    query_close(&query);
    if (options.functions)
        add_timer_functions(&table->listing, profile, selection);
    return true;
}

void timer_table_free(struct timer_table *table) {
    listing_free(&table->listing);
    VECTOR_FREE(table->globals);
}
