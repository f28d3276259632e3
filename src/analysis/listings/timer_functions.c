#include "analysis/listings/timer_functions.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/groups.h"
#include "analysis/engine/spread.h"

#include <math.h>
#include <string.h>

#define SMALLEST_SHARE 0.02 // of the timer's own samples, as the function's self

enum {
    FUNCTIONS_PER_TIMER = 6
};

// For each node of the samples, the row of its innermost timer; NO_ID if that row is not shown.
static uint32_t *timer_rows_of(const struct query *samples, const struct listing *timers,
                               const uint32_t *parent) {
    AUTO(id_map_free) struct id_map row_of = {0};
    uint32_t outside = NO_ID;
    for (uint32_t i = 0; i < timers->rows.count; i++) {
        const struct label *label = &timers->rows.items[i].label;
        if (label->function != NO_ID)
            id_map_intern(&row_of, id_pair(parent[i], label->function), i);
        else if (!strcmp(label->name, OUTSIDE_TIMERS))
            outside = i;
    }
    const struct table *table = samples->table;
    uint32_t *rows = allocate(table->nodes.count, sizeof *rows);
    rows[ROOT_NODE] = outside;
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        uint32_t function = samples->profile->frames.items[node.frame].function;
        rows[i] = rows[node.parent];
        if (!is_timed(samples->profile->functions.items[function].kind))
            continue;
        if (node.parent == ROOT_NODE || rows[i] != NO_ID)
            rows[i] =
                id_map_find(&row_of, id_pair(node.parent == ROOT_NODE ? NO_ID : rows[i], function));
    }
    return rows;
}

struct sampled {
    uint32_t timer, group;
    double self, total;
};

typedef VECTOR(struct sampled) sampled_list;

// Lists each function under each timer's row.
static sampled_list measure_functions(const struct query *samples, const struct groups *groups,
                                      const uint32_t *timer_row) {
    AUTO_FREE uint32_t *row_of = allocate(samples->table->nodes.count, sizeof *row_of);
    sampled_list functions = {0};
    AUTO(id_map_free) struct id_map known = {0};
    for (size_t i = 0; i < samples->table->nodes.count; i++) {
        uint32_t group = groups->of_node[i];
        row_of[i] = NO_ID;
        // Time without a stack has no known timer, and MPI's insides explain nothing.
        if (group == NO_ID || timer_row[i] == NO_ID ||
            groups->labels.items[group].kind != ROW_FUNCTION)
            continue;
        row_of[i] = id_map_intern(&known, id_pair(timer_row[i], group), (uint32_t)known.count);
        if (row_of[i] == functions.count)
            VECTOR_PUSH(functions, (struct sampled){.timer = timer_row[i], .group = group});
    }
    AUTO(plan_free) struct plan plan;
    plan_by_steps(&plan, samples, row_of, functions.count);
    plan_count_once(&plan, samples);
    AUTO(column_spread_free)
    struct column_spread spread =
        spread_of_column(samples, &plan, query_column(samples, samples->metric));
    for (size_t i = 0; i < functions.count; i++) {
        functions.items[i].self = reduced_self(&spread, i, samples->statistic);
        functions.items[i].total = reduced_total(&spread, i, samples->statistic);
    }
    return functions;
}

static int by_falling_self(const void *left, const void *right, void *functions) {
    const struct sampled *all = functions;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return compare_falling(all[a].self, all[b].self) ?: (a > b) - (a < b);
}

static void add_main_functions(struct loose_rows *tree, const sampled_list *functions,
                               const struct groups *groups) {
    size_t timer_count = tree->rows.count, count = 0;
    AUTO_FREE double *own = allocate(timer_count, sizeof *own);
    AUTO_FREE size_t *listed = allocate(timer_count, sizeof *listed);
    AUTO_FREE uint32_t *order = allocate(functions->count, sizeof *order);
    for (uint32_t i = 0; i < functions->count; i++)
        own[functions->items[i].timer] += functions->items[i].self;
    for (uint32_t i = 0; i < functions->count; i++)
        if (functions->items[i].self > SMALLEST_SHARE * own[functions->items[i].timer])
            order[count++] = i;
    qsort_r(order, count, sizeof *order, by_falling_self, functions->items);
    for (size_t i = 0; i < count; i++) {
        struct sampled function = functions->items[order[i]];
        struct row row = row_unknown(groups->labels.items[function.group]);
        row.sampled_self = function.self;
        row.sampled_total = function.total;
        if (listed[function.timer]++ < FUNCTIONS_PER_TIMER)
            loose_rows_add(tree, function.timer, row);
    }
}

// Timers have no sampled time, and keep their order.
static int timers_first(const struct row *a, const struct row *b, const void *context) {
    (void)context;
    if (isnan(a->sampled_total) || isnan(b->sampled_total))
        return (isnan(b->sampled_total) != 0) - (isnan(a->sampled_total) != 0);
    return compare_falling(a->sampled_total, b->sampled_total);
}

void add_timer_functions(struct listing *timers, const struct profile *profile,
                         struct selection selection) {
    selection.metric = profile_metric_for(profile, MEANING_CPU_TIME) != NO_ID ? "cpu" : "wall";
    selection.grouping = BY_FUNCTION;
    selection.fold_mpi = true;
    struct query samples;
    struct error error;
    if (!query_open(&samples, profile, &selection, &error)) {
        VECTOR_PUSH(timers->warnings, "This profile has no samples, so --functions adds nothing.");
        return;
    }
    timers->sampled_metric = selection.metric;
    AUTO_FREE uint32_t *parent = parents_of_rows(timers);
    AUTO(groups_free) struct groups groups;
    groups_assign(&groups, &samples, false, timers);
    AUTO_FREE uint32_t *timer_row = timer_rows_of(&samples, timers, parent);
    sampled_list functions = measure_functions(&samples, &groups, timer_row);
    struct loose_rows tree = {0};
    for (size_t i = 0; i < timers->rows.count; i++)
        loose_rows_add(&tree, parent[i], timers->rows.items[i]);
    add_main_functions(&tree, &functions, &groups);
    arrange_rows(timers, &tree, timers_first, NULL);
    VECTOR_FREE(functions);
    query_close(&samples);
}
