#include "analysis/engine/graph_plan.h"

#include "analysis/engine/cycles.h"

#define SEVERAL (NO_ID - 1)
#define ROUNDING 1e-3 // of the cost of the calls into a cycle

struct graph {
    uint32_t *vertex; // by node: its row, or among lines its function
    uint32_t *cycle;  // by vertex
    uint32_t *size;   // by cycle
    uint32_t *entry;  // by cycle: the vertex that is called from outside, NO_ID, or SEVERAL
};

struct cycle_costs {
    double entering, spent;
};

static void add_costs(struct cycle_costs *costs, const struct graph *graph,
                      const struct table *table, uint32_t node, double self, double total) {
    uint32_t parent = table->nodes.items[node].parent, own = graph->cycle[graph->vertex[node]];
    if (parent == ROOT_NODE) {
        costs[own].spent += self;
    } else if (graph->cycle[graph->vertex[parent]] != own) {
        costs[graph->cycle[graph->vertex[parent]]].spent += total;
        costs[own].entering += total;
    }
}

// A stack that starts inside a cycle enters it by no call. It shows as cost that no call explains.
static void find_uncalled_entries(struct graph *graph, const struct query *query, size_t count) {
    const struct table *table = query->table;
    uint32_t self = table_find_column(table, query->metric, COLUMN_SELF);
    uint32_t total = table_find_column(table, query->metric, COLUMN_TOTAL);
    if (self == NO_ID || total == NO_ID)
        return;
    AUTO_FREE struct cycle_costs *costs = allocate(count, sizeof *costs);
    for (size_t i = 0; i < table->series.count; i++) {
        const struct series *series = table_values(table, (uint32_t)i);
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            const double *values = &series->values.items[cell * table->columns.count];
            if (series->nodes.items[cell] != ROOT_NODE)
                add_costs(costs, graph, table, series->nodes.items[cell], values[self],
                          values[total]);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (costs[i].spent > costs[i].entering * (1 + ROUNDING))
            graph->entry[i] = SEVERAL;
}

static struct graph find_graph(const struct query *query, const uint32_t *rows, size_t row_count) {
    const struct table *table = query->table;
    bool by_line = query->selection->grouping == BY_LINE;
    size_t count = by_line ? query->profile->functions.count : row_count;
    struct graph graph = {.vertex = allocate(table->nodes.count, sizeof(uint32_t)),
                          .size = allocate(count, sizeof(uint32_t)),
                          .entry = allocate(count, sizeof(uint32_t))};
    VECTOR(struct arc) arcs = {0};
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        uint32_t row = rows[i] == NO_ID ? (uint32_t)row_count - 1 : rows[i];
        graph.vertex[i] = by_line ? query->profile->frames.items[node.frame].function : row;
        if (node.parent != ROOT_NODE)
            VECTOR_PUSH(arcs, (struct arc){graph.vertex[node.parent], graph.vertex[i]});
    }
    graph.cycle = find_cycles(count, arcs.items, arcs.count);
    for (size_t i = 0; i < count; i++) {
        graph.size[graph.cycle[i]]++;
        graph.entry[i] = NO_ID;
    }
    for (size_t i = 0; i < arcs.count; i++) {
        struct arc arc = arcs.items[i];
        uint32_t *entry = &graph.entry[graph.cycle[arc.to]];
        if (graph.cycle[arc.from] != graph.cycle[arc.to])
            *entry = *entry == NO_ID || *entry == arc.to ? arc.to : SEVERAL;
    }
    find_uncalled_entries(&graph, query, count);
    VECTOR_FREE(arcs);
    return graph;
}

void plan_graph(struct plan *plan, const struct query *query, const uint32_t *rows) {
    const struct table *table = query->table;
    enum grouping grouping = query->selection->grouping;
    struct graph graph = find_graph(query, rows, plan->row_count);
    plan->total_unknown = allocate(plan->row_count, sizeof(bool));
    plan->within_cycle = allocate(table->nodes.count, sizeof(bool));
    for (size_t i = 1; i < table->nodes.count; i++) {
        bool is_call = table->nodes.items[i].parent != ROOT_NODE;
        uint32_t place = is_call ? table->nodes.items[i].parent : (uint32_t)i;
        uint32_t row = rows[place] == NO_ID ? plan->outside_row : rows[place];
        uint32_t cycle = graph.cycle[graph.vertex[place]], holder = row;
        plan->within_cycle[i] = is_call && graph.cycle[graph.vertex[i]] == cycle;
        if (grouping == BY_LINE) {
            plan->total_unknown[row] |= plan->within_cycle[i];
        } else if (graph.size[cycle] > 1) {
            holder = graph.entry[cycle] == SEVERAL ? NO_ID : graph.entry[cycle];
            plan->total_unknown[row] = holder != row;
        }
        // A function's lines may be in several files, and a call does not say which it reaches.
        plan->total_unknown[row] |= grouping == BY_FILE;
        plan->total_row[i] = plan->within_cycle[i] ? NO_ID : holder;
        if (!is_call)
            plan->self_row[i] = row;
        else if (grouping != BY_LINE && grouping != BY_FILE)
            plan->calls_row[i] = rows[i];
    }
    free(graph.vertex);
    free(graph.cycle);
    free(graph.size);
    free(graph.entry);
}
