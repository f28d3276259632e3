#include "formats/petsc/log.h"

#include <math.h>

struct petsc_log petsc_log_new(const char *format, enum table_shape shape) {
    struct profile *profile = foreign_profile(format);
    struct table *table = profile_add_table(profile, shape);
    table_column(table, profile_metric(profile, METRIC_TIME, "seconds", 1, METRIC_CONCURRENT),
                 COLUMN_TOTAL);
    table_column(table, profile_metric(profile, METRIC_CALLS, "count", 1, 0), COLUMN_CALLS);
    table_column(table, profile_metric(profile, METRIC_FLOPS, "count", 1, 0), COLUMN_TOTAL);
    table_column(table, profile_metric(profile, METRIC_MESSAGES, "count", 1, 0), COLUMN_TOTAL);
    table_column(table, profile_metric(profile, METRIC_BYTES, "bytes", 1, 0), COLUMN_TOTAL);
    table_column(table, profile_metric(profile, METRIC_REDUCTIONS, "count", 1, 0), COLUMN_TOTAL);
    return (struct petsc_log){profile, table};
}

bool petsc_log_set_ranks(struct petsc_log *log, double ranks, const char *host,
                         struct error *error) {
    struct profile *profile = log->profile;
    if (!(ranks >= 1 && ranks <= MOST_RANKS))
        return fail(error, "the number of ranks is not from 1 to %d", MOST_RANKS);
    while ((double)profile->ranks.count < ranks)
        profile_add_rank(profile, (uint32_t)profile->ranks.count);
    if (host)
        profile->ranks.items[0].host = profile_text(profile, host);
    return true;
}

uint32_t petsc_log_node(struct petsc_log *log, uint32_t parent, enum function_kind kind,
                        char *name) {
    return table_child(log->table, parent, profile_named_frame(log->profile, kind, trim(name)));
}

void petsc_log_put(struct petsc_log *log, uint32_t node, enum figure figure, enum series_kind kind,
                   double value) {
    struct table *table = log->table;
    bool alone = log->profile->ranks.count == 1;
    if (isnan(value) || (alone && kind != SERIES_MEAN))
        return;
    uint32_t series =
        alone ? foreign_series(log->profile, table) : table_series(table, kind, NO_ID);
    size_t cells = table->series.items[series].nodes.count;
    double *cell = table_cell(table, series, node);
    for (size_t i = 0; table->series.items[series].nodes.count > cells && i < FIGURES; i++)
        cell[i] = node == ROOT_NODE && i == FIGURE_CALLS && kind == SERIES_MEAN ? 0 : NAN;
    // An event that stands twice has a mean, but its extremes do not add up.
    cell[figure] = isnan(cell[figure]) ? value : kind == SERIES_MEAN ? cell[figure] + value : NAN;
}
