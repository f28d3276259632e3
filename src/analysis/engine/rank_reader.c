#include "analysis/engine/rank_reader.h"

#include <math.h>
#include <string.h>

static struct column column_of(const struct rank_reader *reader) {
    return reader->query->table->columns.items[reader->column];
}

static const struct metric *metric_of(const struct rank_reader *reader) {
    return &reader->query->profile->metrics.items[column_of(reader).metric];
}

static bool is_concurrent(const struct rank_reader *reader) {
    return metric_of(reader)->flags & METRIC_CONCURRENT;
}

void rank_reader_open(struct rank_reader *reader, const struct query *query,
                      const struct plan *plan, uint32_t column) {
    size_t nodes = query->table->nodes.count;
    *reader = (struct rank_reader){.query = query,
                                   .plan = plan,
                                   .column = column,
                                   .self = allocate(plan->row_count, sizeof(double)),
                                   .total = allocate(plan->row_count, sizeof(double)),
                                   .node_self = allocate(nodes, sizeof(double)),
                                   .node_total = allocate(nodes, sizeof(double)),
                                   .node_given = allocate(nodes, sizeof(double))};
    reader->longest_thread = is_concurrent(reader);
}

void rank_reader_close(struct rank_reader *reader) {
    free(reader->self);
    free(reader->total);
    free(reader->node_self);
    free(reader->node_total);
    free(reader->node_given);
    crew_close(&reader->crew);
}

static void gather_cells(struct rank_reader *reader, uint32_t column, const uint32_t *series_ids,
                         size_t series_count) {
    const struct table *table = reader->query->table;
    bool reduced = reader->query->reduced;
    bool by_maximum =
        (reader->longest_thread && series_count > 1) || column_of(reader).role == COLUMN_LONGEST;
    for (size_t i = 0; i < table->nodes.count; i++)
        reader->node_given[i] = reduced || column == NO_ID ? NAN : 0;
    for (size_t i = 0; i < series_count && column != NO_ID; i++) {
        const struct series *series = table_values(table, series_ids[i]);
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            double value = series->values.items[cell * table->columns.count + column];
            double *given = &reader->node_given[series->nodes.items[cell]];
            *given = reduced          ? value
                     : !by_maximum    ? *given + value
                     : *given > value ? *given
                                      : value;
        }
    }
}

static void add_to_rows(const struct rank_reader *reader, const double *by_node,
                        const uint32_t *row_of, double *by_row) {
    for (size_t i = 0; i < reader->query->table->nodes.count; i++)
        if (row_of[i] != NO_ID)
            by_row[row_of[i]] += by_node[i];
}

static void take_selves_and_totals(struct rank_reader *reader) {
    add_to_rows(reader, reader->node_self, reader->plan->self_row, reader->self);
    add_to_rows(reader, reader->node_total, reader->plan->total_row, reader->total);
    reader->whole = reader->node_total[ROOT_NODE];
}

// In place, since the largest trees are of this kind.
static void totals_from_selves(struct rank_reader *reader) {
    const struct table *table = reader->query->table;
    double *values = reader->node_given;
    const uint8_t *reach = reader->query->reach;
    const uint32_t *self_row = reader->plan->self_row;
    for (size_t i = 0; i < table->nodes.count; i++)
        if (reach[i] != REACH_CHOSEN)
            values[i] = 0;
        else if (self_row[i] != NO_ID)
            reader->self[self_row[i]] += values[i];
    for (size_t i = table->nodes.count; --i > 0;)
        values[table->nodes.items[i].parent] += values[i];
    add_to_rows(reader, values, reader->plan->total_row, reader->total);
    reader->whole = values[ROOT_NODE];
}

// Leaves in node_self what each node's children add up to. A node that has no time of its own,
// such as the timer that a chosen worker ran under, is just that sum.
static void add_up_children(struct rank_reader *reader) {
    const struct table *table = reader->query->table;
    memset(reader->node_self, 0, table->nodes.count * sizeof(double));
    for (size_t i = table->nodes.count; i--;) {
        if (reader->node_given[i] == 0)
            reader->node_given[i] = reader->node_self[i];
        if (i != ROOT_NODE)
            reader->node_self[table->nodes.items[i].parent] += reader->node_given[i];
    }
}

// Children on different threads may overlap, and so add up to more than their parent.
static void selves_from_totals(struct rank_reader *reader) {
    const struct table *table = reader->query->table;
    double *given = reader->node_given, *self = reader->node_self, *total = reader->node_total;
    add_up_children(reader);
    for (size_t i = 0; i < table->nodes.count; i++) {
        if (i != ROOT_NODE && reader->longest_thread && !isnan(given[i]))
            given[i] = fmin(given[i], given[table->nodes.items[i].parent]);
        bool has_own = reader->query->reach[i] == REACH_CHOSEN && !(self[i] > given[i]);
        total[i] = self[i] = has_own ? given[i] - self[i] : 0;
    }
    for (size_t i = table->nodes.count; i--;) {
        if (total[i] > given[i] || !reader->query->filters_paths)
            total[i] = given[i];
        if (i != ROOT_NODE)
            total[table->nodes.items[i].parent] += total[i];
    }
    take_selves_and_totals(reader);
}

// A flat table or a graph states both self and total, as far as it has them.
static void take_as_stated(struct rank_reader *reader, const uint32_t *series,
                           size_t series_count) {
    const struct query *query = reader->query;
    const struct table *table = query->table;
    uint32_t metric = column_of(reader).metric;
    bool of_samples = column_of(reader).role == COLUMN_SAMPLES;
    uint32_t total = of_samples ? NO_ID : table_find_column(table, metric, COLUMN_TOTAL);
    bool has_self = column_of(reader).role != COLUMN_TOTAL;
    double selves = 0, stages = 0;
    for (size_t i = 0; i < table->nodes.count; i++) {
        bool chosen = query->reach[i] == REACH_CHOSEN && i != ROOT_NODE;
        reader->node_self[i] = !has_self ? NAN : chosen ? reader->node_given[i] : 0;
        selves += reader->node_self[i];
    }
    gather_cells(reader, total, series, series_count);
    for (size_t i = 1; i < table->nodes.count; i++) {
        bool outermost = table->nodes.items[i].parent == ROOT_NODE;
        bool is_place = outermost && table->shape == SHAPE_GRAPH;
        reader->node_total[i] = query->reach[i] != REACH_CHOSEN ? 0
                                : is_place                      ? reader->node_self[i]
                                : total == NO_ID && table->shape == SHAPE_GRAPH
                                    ? 0
                                    : reader->node_given[i];
        stages += outermost ? reader->node_total[i] : 0;
    }
    double stated = reader->node_given[ROOT_NODE];
    reader->node_total[ROOT_NODE] = query->filters_paths      ? stages
                                    : stated > 0 || !has_self ? stated
                                                              : selves;
    take_selves_and_totals(reader);
}

static void complete_rows(struct rank_reader *reader) {
    const struct plan *plan = reader->plan;
    if (plan->outside_row != NO_ID)
        reader->total[plan->outside_row] = reader->self[plan->outside_row];
    for (size_t row = plan->row_count; plan->row_parent && row--;) {
        reader->total[row] += reader->self[row];
        if (plan->row_parent[row] != NO_ID)
            reader->total[plan->row_parent[row]] += reader->total[row];
        reader->self[row] = plan->row_parent[row] == NO_ID ? reader->total[row] : 0;
    }
    for (size_t row = 0; plan->total_unknown && row < plan->row_count; row++)
        reader->total[row] = plan->total_unknown[row] ? NAN : reader->total[row];
    // Paths that one row joins may have run at the same time.
    bool capped = reader->longest_thread && reader->query->table->shape == SHAPE_TREE;
    for (size_t row = 0; capped && row < plan->row_count; row++) {
        reader->total[row] =
            reader->total[row] > reader->whole ? reader->whole : reader->total[row];
        reader->self[row] = reader->self[row] > reader->whole ? reader->whole : reader->self[row];
    }
}

// Calls and the longest call belong to the node itself, and have no self and total.
static void gather_rows(struct rank_reader *reader) {
    const struct plan *plan = reader->plan;
    bool by_maximum = column_of(reader).role == COLUMN_LONGEST;
    reader->whole = 0;
    for (size_t i = 0; i < reader->query->table->nodes.count; i++) {
        uint32_t row = plan->calls_row[i];
        double value = reader->node_given[i];
        reader->whole +=
            reader->query->reach[i] == REACH_DROPPED || (i == ROOT_NODE && isnan(value)) ? 0
                                                                                         : value;
        if (row != NO_ID)
            reader->self[row] = reader->total[row] =
                by_maximum ? fmax(reader->total[row], value) : reader->total[row] + value;
    }
}

// Raw values are whole numbers, so sums are exact until this point.
static void scale_rows(struct rank_reader *reader) {
    double scale = metric_of(reader)->scale;
    for (size_t row = 0; row < reader->plan->row_count; row++) {
        reader->self[row] *= scale;
        reader->total[row] *= scale;
    }
    reader->whole *= scale;
}

static void read_series(struct rank_reader *reader, const uint32_t *series, size_t series_count) {
    enum column_role role = column_of(reader).role;
    bool of_node = role == COLUMN_CALLS || role == COLUMN_INFERRED || role == COLUMN_LONGEST;
    memset(reader->self, 0, reader->plan->row_count * sizeof(double));
    memset(reader->total, 0, reader->plan->row_count * sizeof(double));
    gather_cells(reader, reader->column, series, series_count);
    if (of_node && !reader->plan->row_parent) {
        gather_rows(reader);
    } else if (reader->query->table->shape != SHAPE_TREE) {
        take_as_stated(reader, series, series_count);
        complete_rows(reader);
    } else {
        (role == COLUMN_TOTAL ? selves_from_totals : totals_from_selves)(reader);
        complete_rows(reader);
    }
    if (role == COLUMN_SELF || role == COLUMN_TOTAL || role == COLUMN_LONGEST)
        scale_rows(reader);
}

void rank_reader_read(struct rank_reader *reader, const uint32_t *series, size_t series_count) {
    if (series_count < 2 || !query_hides_helpers(reader->query)) {
        read_series(reader, series, series_count);
        return;
    }
    if (!reader->crew.query)
        crew_open(&reader->crew, reader->query);
    crew_read(&reader->crew, series, series_count);
    AUTO_FREE uint32_t *shown = allocate(series_count, sizeof *shown);
    size_t count = 0;
    for (size_t i = 0; i < series_count; i++)
        if (reader->crew.members.items[i].duty != DUTY_HELPING)
            shown[count++] = series[i];
    read_series(reader, shown, count);
}
