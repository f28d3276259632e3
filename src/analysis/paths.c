#include "analysis/paths.h"

static uint32_t path_below(struct paths *paths, uint32_t parent, uint32_t group) {
    uint32_t row =
        id_map_intern(&paths->row_of, id_pair(parent, group), (uint32_t)paths->group.count);
    if (row == paths->group.count) {
        VECTOR_PUSH(paths->parent, parent);
        VECTOR_PUSH(paths->group, group);
    }
    return row;
}

void paths_from_callers(struct paths *paths, const struct query *query, const struct groups *groups,
                        bool fold_recursion) {
    enum grouping grouping = query->selection->grouping;
    // A call within one file, class or module is no step between them.
    bool merge_repeats = grouping == BY_FILE || grouping == BY_CLASS || grouping == BY_MODULE;
    size_t count = query->table->nodes.count;
    uint32_t *own = allocate(count, sizeof *own), *nearest = allocate(count, sizeof *nearest);
    *paths = (struct paths){0};
    own[ROOT_NODE] = nearest[ROOT_NODE] = NO_ID;
    for (size_t i = 1; i < count; i++) {
        uint32_t above = nearest[query->table->nodes.items[i].parent], group = groups->of_node[i];
        bool repeats =
            group != NO_ID && above < paths->group.count && paths->group.items[above] == group &&
            (merge_repeats || (fold_recursion && groups->labels.items[group].kind == ROW_FUNCTION));
        own[i] = group == NO_ID || repeats ? NO_ID : path_below(paths, above, group);
        nearest[i] = own[i] == NO_ID ? above : own[i];
    }
    plan_by_steps(&paths->plan, query, own, paths->group.count);
    path_below(paths, NO_ID, NO_ID);
    free(own);
    free(nearest);
}

// Only paths that have a cost of their own begin an inverted path.
static bool *rows_with_cells(const struct query *query, const struct plan *plan) {
    bool *used = allocate(plan->row_count, sizeof *used);
    for (size_t i = 0; i < query->table->series.count; i++) {
        const struct series *series = &query->table->series.items[i];
        for (size_t cell = 0; cell < series->nodes.count; cell++)
            used[plan->self_row[series->nodes.items[cell]]] = true;
    }
    return used;
}

void paths_from_leaves(struct paths *paths, const struct query *query, const struct groups *groups,
                       bool fold_recursion) {
    struct paths forward;
    paths_from_callers(&forward, query, groups, fold_recursion);
    bool *used = rows_with_cells(query, &forward.plan);
    uint32_t *inverse = allocate(forward.plan.row_count, sizeof *inverse);
    *paths = (struct paths){0};
    for (uint32_t row = 0; row < forward.plan.row_count; row++) {
        inverse[row] = NO_ID;
        for (uint32_t step = row; used[row] && step != NO_ID; step = forward.parent.items[step])
            inverse[row] = path_below(paths, inverse[row], forward.group.items[step]);
    }
    plan_start(&paths->plan, query);
    paths->plan.row_count = paths->group.count;
    paths->plan.row_parent = paths->parent.items;
    for (size_t i = 0; i < query->table->nodes.count; i++)
        paths->plan.self_row[i] = inverse[forward.plan.self_row[i]];
    free(used);
    free(inverse);
    paths_free(&forward);
}

void paths_free(struct paths *paths) {
    VECTOR_FREE(paths->parent);
    VECTOR_FREE(paths->group);
    id_map_free(&paths->row_of);
    plan_free(&paths->plan);
}
