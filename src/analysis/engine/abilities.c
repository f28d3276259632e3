#include "analysis/engine/abilities.h"

#include <math.h>

bool need_calls(const struct query *query, struct error *error) {
    return query->table->shape != SHAPE_FLAT ||
           fail(error, "this file is a flat table: it does not say what calls what. "
                       "`nestprof top` shows it");
}

bool need_paths(const struct query *query, struct error *error) {
    return need_calls(query, error) &&
           (query->table->shape == SHAPE_TREE ||
            fail(error, "this file is a call graph: it has the cost of each call, but no whole "
                        "call paths. `nestprof top` and `nestprof callers` show it"));
}

bool need_each_rank(const struct query *query, struct error *error) {
    return !query->reduced ||
           fail(error, "this file has figures over all its ranks, and not each rank's own. "
                       "`nestprof top` shows their spread");
}

bool has_statistic(const struct query *query, enum statistic statistic) {
    const struct table *table = query->table;
    enum series_kind kind = statistic == STAT_MAX   ? SERIES_MAX
                            : statistic == STAT_MIN ? SERIES_MIN
                                                    : SERIES_MEAN;
    uint32_t column = query_column(query, query->metric);
    bool any_row = false, any_value = false;
    for (size_t i = 0; i < table->series.count; i++) {
        const struct series *series = &table->series.items[i];
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            uint32_t node = series->nodes.items[cell];
            if (node == ROOT_NODE)
                continue;
            bool is_stage =
                function_of(query->profile, table->nodes.items[node].frame)->kind == KIND_STAGE;
            if (table->shape == SHAPE_FLAT && is_stage != (query->selection->grouping == BY_STAGE))
                continue;
            any_row = true;
            bool known = !isnan(series->values.items[cell * table->columns.count + column]);
            if (known && series->kind == kind)
                return true;
            any_value |= known;
        }
    }
    // After a run on a GPU, PETSc may list its events without a time for any.
    return !any_row || (!any_value && statistic == STAT_MAX &&
                        query->metric == profile_metric_for(query->profile, MEANING_TIMER_TIME));
}

// In a flat table a stage holds its rows, so that much of a path is known.
static bool filters_stages_alone(const struct query *query) {
    const struct table *table = query->table;
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        bool is_stage = function_of(query->profile, node.frame)->kind == KIND_STAGE;
        if (!is_stage &&
            (query->reach[i] == REACH_CHOSEN) != (query->reach[node.parent] == REACH_CHOSEN))
            return false;
    }
    return table->shape == SHAPE_FLAT;
}

bool need_selection(const struct query *query, struct error *error) {
    const struct selection *selection = query->selection;
    if (query->filters_paths && query->table->shape != SHAPE_TREE && !filters_stages_alone(query))
        return fail(error, "--under and --exclude need call paths, which this file does not have. "
                           "--match and --where choose rows");
    if (selection->grouping == BY_ACTIVITY && (query->table->shape != SHAPE_TREE || query->reduced))
        return fail(error,
                    "--by activity needs each rank's call paths, which this file does not have");
    if ((selection->ranks.ranges.count || groups_runners(selection->grouping)) &&
        !need_each_rank(query, error))
        return false;
    if (query->reduced && !has_statistic(query, STAT_MEAN) && !has_statistic(query, STAT_MAX))
        return fail(
            error,
            "this file gives that metric for the whole run only. `nestprof timers` shows it");
    return !query->reduced || has_statistic(query, query->statistic) ||
           fail(error, "this file does not give the %s over ranks. Without --stat it shows the %s",
                statistic_names[query->statistic],
                has_statistic(query, STAT_MEAN) ? "mean" : "max");
}
