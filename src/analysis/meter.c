#include "analysis/meter.h"

#include <math.h>
#include <string.h>

static struct column column_of(const struct meter *meter) {
    return meter->query->table->columns.items[meter->column];
}

static const struct metric *metric_of(const struct meter *meter) {
    return &meter->query->profile->metrics.items[column_of(meter).metric];
}

static bool is_concurrent(const struct meter *meter) {
    return metric_of(meter)->flags & METRIC_CONCURRENT;
}

void meter_open(struct meter *meter, const struct query *query, const struct plan *plan,
                uint32_t column) {
    size_t nodes = query->table->nodes.count;
    *meter = (struct meter){.query = query,
                            .plan = plan,
                            .column = column,
                            .self = allocate(plan->row_count, sizeof(double)),
                            .total = allocate(plan->row_count, sizeof(double)),
                            .node_self = allocate(nodes, sizeof(double)),
                            .node_total = allocate(nodes, sizeof(double)),
                            .node_given = allocate(nodes, sizeof(double))};
    meter->longest_thread = is_concurrent(meter);
}

void meter_close(struct meter *meter) {
    free(meter->self);
    free(meter->total);
    free(meter->node_self);
    free(meter->node_total);
    free(meter->node_given);
}

static void gather_cells(struct meter *meter, uint32_t column, const uint32_t *series_ids,
                         size_t series_count) {
    const struct table *table = meter->query->table;
    bool reduced = meter->query->reduced;
    bool by_maximum =
        (meter->longest_thread && series_count > 1) || column_of(meter).role == COLUMN_LONGEST;
    for (size_t i = 0; i < table->nodes.count; i++)
        meter->node_given[i] = reduced || column == NO_ID ? NAN : 0;
    for (size_t i = 0; i < series_count && column != NO_ID; i++) {
        const struct series *series = table_values(table, series_ids[i]);
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            double value = series->values.items[cell * table->columns.count + column];
            double *given = &meter->node_given[series->nodes.items[cell]];
            *given = reduced          ? value
                     : !by_maximum    ? *given + value
                     : *given > value ? *given
                                      : value;
        }
    }
}

static void add_to_rows(const struct meter *meter, const double *by_node, const uint32_t *row_of,
                        double *by_row) {
    for (size_t i = 0; i < meter->query->table->nodes.count; i++)
        if (row_of[i] != NO_ID)
            by_row[row_of[i]] += by_node[i];
}

static void take_selves_and_totals(struct meter *meter) {
    add_to_rows(meter, meter->node_self, meter->plan->self_row, meter->self);
    add_to_rows(meter, meter->node_total, meter->plan->total_row, meter->total);
    meter->whole = meter->node_total[ROOT_NODE];
}

// In place, since the largest trees are of this kind.
static void totals_from_selves(struct meter *meter) {
    const struct table *table = meter->query->table;
    double *values = meter->node_given;
    for (size_t i = 0; i < table->nodes.count; i++)
        values[i] = meter->query->reach[i] == REACH_CHOSEN ? values[i] : 0;
    add_to_rows(meter, values, meter->plan->self_row, meter->self);
    for (size_t i = table->nodes.count; --i > 0;)
        values[table->nodes.items[i].parent] += values[i];
    add_to_rows(meter, values, meter->plan->total_row, meter->total);
    meter->whole = values[ROOT_NODE];
}

// Leaves in node_self what each node's children add up to. A node that has no time of its own,
// such as the timer that a chosen worker ran under, is just that sum.
static void add_up_children(struct meter *meter) {
    const struct table *table = meter->query->table;
    memset(meter->node_self, 0, table->nodes.count * sizeof(double));
    for (size_t i = table->nodes.count; i--;) {
        if (meter->node_given[i] == 0)
            meter->node_given[i] = meter->node_self[i];
        if (i != ROOT_NODE)
            meter->node_self[table->nodes.items[i].parent] += meter->node_given[i];
    }
}

// Children on different threads may overlap, and so add up to more than their parent.
static void selves_from_totals(struct meter *meter) {
    const struct table *table = meter->query->table;
    double *given = meter->node_given, *self = meter->node_self, *total = meter->node_total;
    add_up_children(meter);
    for (size_t i = 0; i < table->nodes.count; i++) {
        if (i != ROOT_NODE && meter->longest_thread && !isnan(given[i]))
            given[i] = fmin(given[i], given[table->nodes.items[i].parent]);
        bool has_own = meter->query->reach[i] == REACH_CHOSEN && !(self[i] > given[i]);
        total[i] = self[i] = has_own ? given[i] - self[i] : 0;
    }
    for (size_t i = table->nodes.count; i--;) {
        if (total[i] > given[i] || !meter->query->filters_paths)
            total[i] = given[i];
        if (i != ROOT_NODE)
            total[table->nodes.items[i].parent] += total[i];
    }
    take_selves_and_totals(meter);
}

// A flat table or a graph states both self and total, as far as it has them.
static void take_as_stated(struct meter *meter, const uint32_t *series, size_t series_count) {
    const struct query *query = meter->query;
    const struct table *table = query->table;
    uint32_t metric = column_of(meter).metric;
    bool of_samples = column_of(meter).role == COLUMN_SAMPLES;
    uint32_t total = of_samples ? NO_ID : table_find_column(table, metric, COLUMN_TOTAL);
    bool has_self = column_of(meter).role != COLUMN_TOTAL;
    double selves = 0, stages = 0;
    for (size_t i = 0; i < table->nodes.count; i++) {
        bool chosen = query->reach[i] == REACH_CHOSEN && i != ROOT_NODE;
        meter->node_self[i] = !has_self ? NAN : chosen ? meter->node_given[i] : 0;
        selves += meter->node_self[i];
    }
    gather_cells(meter, total, series, series_count);
    for (size_t i = 1; i < table->nodes.count; i++) {
        bool outermost = table->nodes.items[i].parent == ROOT_NODE;
        bool is_place = outermost && table->shape == SHAPE_GRAPH;
        meter->node_total[i] = query->reach[i] != REACH_CHOSEN ? 0
                               : is_place                      ? meter->node_self[i]
                               : total == NO_ID && table->shape == SHAPE_GRAPH
                                   ? 0
                                   : meter->node_given[i];
        stages += outermost ? meter->node_total[i] : 0;
    }
    double stated = meter->node_given[ROOT_NODE];
    meter->node_total[ROOT_NODE] = query->filters_paths      ? stages
                                   : stated > 0 || !has_self ? stated
                                                             : selves;
    take_selves_and_totals(meter);
}

static void complete_rows(struct meter *meter) {
    const struct plan *plan = meter->plan;
    if (plan->outside_row != NO_ID)
        meter->total[plan->outside_row] = meter->self[plan->outside_row];
    for (size_t row = plan->row_count; plan->row_parent && row--;) {
        meter->total[row] += meter->self[row];
        if (plan->row_parent[row] != NO_ID)
            meter->total[plan->row_parent[row]] += meter->total[row];
        meter->self[row] = plan->row_parent[row] == NO_ID ? meter->total[row] : 0;
    }
    for (size_t row = 0; plan->total_unknown && row < plan->row_count; row++)
        meter->total[row] = plan->total_unknown[row] ? NAN : meter->total[row];
    // Paths that one row joins may have run at the same time.
    bool capped = meter->longest_thread && meter->query->table->shape == SHAPE_TREE;
    for (size_t row = 0; capped && row < plan->row_count; row++) {
        meter->total[row] = meter->total[row] > meter->whole ? meter->whole : meter->total[row];
        meter->self[row] = meter->self[row] > meter->whole ? meter->whole : meter->self[row];
    }
}

// Calls and the longest call belong to the node itself, and have no self and total.
static void gather_rows(struct meter *meter) {
    const struct plan *plan = meter->plan;
    bool by_maximum = column_of(meter).role == COLUMN_LONGEST;
    meter->whole = 0;
    for (size_t i = 0; i < meter->query->table->nodes.count; i++) {
        uint32_t row = plan->calls_row[i];
        double value = meter->node_given[i];
        meter->whole +=
            meter->query->reach[i] == REACH_DROPPED || (i == ROOT_NODE && isnan(value)) ? 0 : value;
        if (row != NO_ID)
            meter->self[row] = meter->total[row] =
                by_maximum ? fmax(meter->total[row], value) : meter->total[row] + value;
    }
}

// Raw values are whole numbers, so sums are exact until this point.
static void scale_rows(struct meter *meter) {
    double scale = metric_of(meter)->scale;
    for (size_t row = 0; row < meter->plan->row_count; row++) {
        meter->self[row] *= scale;
        meter->total[row] *= scale;
    }
    meter->whole *= scale;
}

void meter_read(struct meter *meter, const uint32_t *series, size_t series_count) {
    enum column_role role = column_of(meter).role;
    bool of_node = role == COLUMN_CALLS || role == COLUMN_INFERRED || role == COLUMN_LONGEST;
    memset(meter->self, 0, meter->plan->row_count * sizeof(double));
    memset(meter->total, 0, meter->plan->row_count * sizeof(double));
    gather_cells(meter, meter->column, series, series_count);
    if (of_node && !meter->plan->row_parent) {
        gather_rows(meter);
    } else if (meter->query->table->shape != SHAPE_TREE) {
        take_as_stated(meter, series, series_count);
        complete_rows(meter);
    } else {
        (role == COLUMN_TOTAL ? selves_from_totals : totals_from_selves)(meter);
        complete_rows(meter);
    }
    if (role == COLUMN_SELF || role == COLUMN_TOTAL || role == COLUMN_LONGEST)
        scale_rows(meter);
}
