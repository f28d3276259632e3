#include "analysis/engine/plan.h"

#include "analysis/engine/graph_plan.h"
#include "analysis/engine/node_facts.h"

#include <string.h>

void plan_start(struct plan *plan, const struct query *query) {
    size_t count = query->table->nodes.count;
    *plan = (struct plan){.self_row = no_ids(count),
                          .total_row = no_ids(count),
                          .calls_row = no_ids(count),
                          .outside_row = NO_ID};
}

void plan_free(struct plan *plan) {
    free(plan->self_row);
    free(plan->total_row);
    free(plan->calls_row);
    free(plan->total_unknown);
    free(plan->within_cycle);
}

// Rows of a flat table may overlap, unless they are in different stages.
static void doubt_joined_rows(struct plan *plan, const struct query *query) {
    AUTO(id_map_free) struct id_map seen = {0};
    plan->total_unknown = allocate(plan->row_count, sizeof(bool));
    for (uint32_t i = 1; i < query->table->nodes.count; i++) {
        uint32_t row = plan->total_row[i], stage = query->table->nodes.items[i].parent;
        if (row != NO_ID && id_map_intern(&seen, id_pair(stage, row), i) != i)
            plan->total_unknown[row] = true;
    }
}

void plan_by_steps(struct plan *plan, const struct query *query, const uint32_t *rows,
                   size_t row_count) {
    plan_start(plan, query);
    plan->row_count = row_count + 1;
    plan->self_row[ROOT_NODE] = plan->outside_row = (uint32_t)row_count;
    if (query->table->shape == SHAPE_GRAPH) {
        plan_graph(plan, query, rows);
        return;
    }
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        uint32_t parent = query->table->nodes.items[i].parent;
        plan->self_row[i] = rows[i] == NO_ID ? plan->self_row[parent] : rows[i];
        plan->total_row[i] = plan->calls_row[i] = rows[i];
    }
    if (query->table->shape == SHAPE_FLAT)
        doubt_joined_rows(plan, query);
}

struct stretch_of_nodes {
    uint32_t node, end;
};

// Lists the nodes so that each subtree is one stretch, each with where its stretch ends.
// Walking the tree instead would wait for memory at every step.
static void *order_depth_first(const struct query *query) {
    const struct table *table = query->table;
    const struct node *nodes = table->nodes.items;
    struct stretch_of_nodes *order = allocate(table->nodes.count, sizeof *order);
    AUTO_FREE uint32_t *end = allocate(table->nodes.count, sizeof *end);
    for (size_t i = table->nodes.count; --i > 0;)
        end[nodes[i].parent] += end[i] + 1;
    end[ROOT_NODE] = 1;
    for (uint32_t i = 1; i < table->nodes.count; i++) {
        uint32_t descendants = end[i], place = end[nodes[i].parent];
        order[place] = (struct stretch_of_nodes){i, place + 1 + descendants};
        end[i] = place + 1; // and grows as its children are placed
        end[nodes[i].parent] = order[place].end;
    }
    return order;
}

void plan_count_once(struct plan *plan, const struct query *query) {
    if (query->table->shape != SHAPE_TREE)
        return;
    size_t count = query->table->nodes.count;
    const struct stretch_of_nodes *order = node_facts(query, order_depth_first);
    AUTO_FREE uint32_t *open_until = allocate(plan->row_count, sizeof *open_until);
    for (uint32_t place = 1; place < count; place++) {
        uint32_t *row = &plan->total_row[order[place].node];
        if (*row != NO_ID && place < open_until[*row])
            *row = NO_ID;
        else if (*row != NO_ID)
            open_until[*row] = order[place].end;
    }
}
