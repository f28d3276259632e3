#include "analysis/engine/paths.h"

#include "analysis/engine/spread.h"

#include <math.h>

// What an inverted tree may take. It can be as large as the square of the profile.
enum {
    SPARE_ROWS = 2000000, // beyond those of the tree that it inverts
    SPARE_STEPS = 10000000,
    STEPS_PER_ROW = 128,
};

// Most paths have at most one below them, which is found without waiting for the map's memory.
static uint32_t path_below(struct paths *paths, uint32_t parent, uint32_t group) {
    uint32_t row = (uint32_t)paths->group.count;
    uint32_t *first = parent == NO_ID ? NULL : &paths->first_below.items[parent];
    if (first && *first == NO_ID)
        *first = row;
    else if (first && paths->group.items[*first] == group)
        row = *first;
    else
        row = id_map_intern(&paths->row_of, id_pair(parent, group), row);
    if (row == paths->group.count) {
        VECTOR_PUSH(paths->parent, parent);
        VECTOR_PUSH(paths->group, group);
        VECTOR_PUSH(paths->first_below, NO_ID);
    }
    return row;
}

static void end_growth(struct paths *paths) {
    VECTOR_FREE(paths->first_below);
    id_map_free(&paths->row_of);
}

void paths_from_callers(struct paths *paths, const struct query *query, const struct groups *groups,
                        bool fold_recursion) {
    enum grouping grouping = query->selection->grouping;
    // A call within one file, class or module is no step between them.
    bool merge_repeats = grouping == BY_FILE || grouping == BY_CLASS || grouping == BY_MODULE;
    size_t count = query->table->nodes.count;
    AUTO_FREE uint32_t *own = allocate(count, sizeof *own);
    AUTO_FREE uint32_t *nearest = allocate(count, sizeof *nearest);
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
    path_below(paths, NO_ID, NO_ID);
    end_growth(paths);
    plan_by_steps(&paths->plan, query, own, paths->group.count - 1);
}

// A path of callers, followed back from where its cost is.
struct walker {
    uint32_t origin, step; // forward rows: where it began, and the next to add
    double weight;
};

// The weights bound each rank's value from above, so nothing that matters on any rank is missed.
static struct walker *start_walkers(const struct paths *forward, const struct query *query,
                                    size_t *count, double *whole) {
    AUTO(column_spread_free)
    struct column_spread spread =
        spread_of_column(query, &forward->plan, query_column(query, query->metric));
    struct walker *walkers = allocate(forward->plan.row_count, sizeof *walkers);
    *count = 0;
    for (uint32_t row = 0; row < forward->plan.row_count; row++) {
        struct spread self = spread_of_self(&spread, row);
        double weight = spread_size(&self, query->statistic);
        if (weight > 0)
            walkers[(*count)++] = (struct walker){row, row, weight};
    }
    *whole = fabs(spread_reduce(&spread.whole, query->statistic));
    return walkers;
}

// Level by level, because a whole inverted tree can be far larger than the profile.
static void walk_back(struct paths *paths, const struct paths *forward, const struct query *query,
                      double threshold, uint32_t *inverse) {
    size_t count;
    double whole;
    AUTO_FREE struct walker *walkers = start_walkers(forward, query, &count, &whole);
    VECTOR(double) weights = {0};
    size_t rows = forward->plan.row_count, steps = 0;
    while (count && steps <= SPARE_STEPS + STEPS_PER_ROW * rows &&
           paths->group.count <= SPARE_ROWS + rows) {
        steps += count;
        for (size_t i = 0; i < count; i++) {
            uint32_t *row = &inverse[walkers[i].origin];
            *row = path_below(paths, *row, forward->group.items[walkers[i].step]);
            while (*row >= weights.count)
                VECTOR_PUSH(weights, 0);
            weights.items[*row] += walkers[i].weight;
            walkers[i].step = forward->parent.items[walkers[i].step];
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (walkers[i].step != NO_ID &&
                !(weights.items[inverse[walkers[i].origin]] < threshold * whole))
                walkers[kept++] = walkers[i];
        count = kept;
    }
    paths->cut_short = count > 0;
    VECTOR_FREE(weights);
}

void paths_from_leaves(struct paths *paths, const struct query *query, const struct paths *forward,
                       double threshold) {
    AUTO_FREE uint32_t *inverse = no_ids(forward->plan.row_count);
    *paths = (struct paths){0};
    walk_back(paths, forward, query, threshold, inverse);
    end_growth(paths);
    plan_start(&paths->plan, query);
    paths->plan.row_count = paths->group.count;
    paths->plan.row_parent = paths->parent.items;
    for (size_t i = 0; i < query->table->nodes.count; i++)
        paths->plan.self_row[i] = inverse[forward->plan.self_row[i]];
}

void paths_free(struct paths *paths) {
    VECTOR_FREE(paths->parent);
    VECTOR_FREE(paths->group);
    plan_free(&paths->plan);
}
