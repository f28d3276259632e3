#include "analysis/meter.h"

#include <string.h>

void meter_open(struct meter *meter, const struct query *query, const struct plan *plan,
                uint32_t column) {
    size_t nodes = query->table->nodes.count;
    *meter = (struct meter){.query = query,
                            .plan = plan,
                            .column = column,
                            .self = allocate(plan->row_count, sizeof(double)),
                            .total = allocate(plan->row_count, sizeof(double)),
                            .node_self = allocate(nodes, sizeof(double)),
                            .node_total = allocate(nodes, sizeof(double))};
}

void meter_close(struct meter *meter) {
    free(meter->self);
    free(meter->total);
    free(meter->node_self);
    free(meter->node_total);
}

static void read_nodes(struct meter *meter, const uint32_t *series_ids, size_t series_count) {
    const struct table *table = meter->query->table;
    size_t count = table->nodes.count, width = table->columns.count;
    memset(meter->node_self, 0, count * sizeof(double));
    for (size_t i = 0; i < series_count; i++) {
        const struct series *series = &table->series.items[series_ids[i]];
        for (size_t cell = 0; cell < series->nodes.count; cell++)
            if (meter->query->reach[series->nodes.items[cell]] == REACH_CHOSEN)
                meter->node_self[series->nodes.items[cell]] +=
                    series->values.items[cell * width + meter->column];
    }
    memcpy(meter->node_total, meter->node_self, count * sizeof(double));
    for (size_t i = count; --i > 0;)
        meter->node_total[table->nodes.items[i].parent] += meter->node_total[i];
}

static void add_up_rows(struct meter *meter) {
    const struct plan *plan = meter->plan;
    memset(meter->self, 0, plan->row_count * sizeof(double));
    memset(meter->total, 0, plan->row_count * sizeof(double));
    for (size_t i = 0; i < meter->query->table->nodes.count; i++) {
        if (plan->self_row[i] != NO_ID)
            meter->self[plan->self_row[i]] += meter->node_self[i];
        if (plan->total_row[i] != NO_ID)
            meter->total[plan->total_row[i]] += meter->node_total[i];
    }
    if (plan->outside_row != NO_ID)
        meter->total[plan->outside_row] = meter->self[plan->outside_row];
    for (size_t row = plan->row_count; plan->row_parent && row--;) {
        meter->total[row] += meter->self[row];
        if (plan->row_parent[row] != NO_ID)
            meter->total[plan->row_parent[row]] += meter->total[row];
        meter->self[row] = plan->row_parent[row] == NO_ID ? meter->total[row] : 0;
    }
    meter->whole = meter->node_total[ROOT_NODE];
}

// Raw values are whole numbers, so sums are exact until this point.
static void scale_rows(struct meter *meter) {
    struct column column = meter->query->table->columns.items[meter->column];
    if (column.role == COLUMN_SAMPLES)
        return;
    double scale = meter->query->profile->metrics.items[column.metric].scale;
    for (size_t row = 0; row < meter->plan->row_count; row++) {
        meter->self[row] *= scale;
        meter->total[row] *= scale;
    }
    meter->whole *= scale;
}

void meter_read(struct meter *meter, const uint32_t *series, size_t series_count) {
    read_nodes(meter, series, series_count);
    add_up_rows(meter);
    scale_rows(meter);
}
