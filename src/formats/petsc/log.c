#include "formats/petsc/log.h"

#include "model/meanings.h"

#include <math.h>

#define LARGEST_FIGURE 1e50 // well within what a profile may hold

struct petsc_log petsc_log_new(struct profile *profile, enum table_shape shape) {
    struct table *table = profile_add_table(profile, shape);
    static const enum meaning meanings[FIGURES] = {MEANING_TIMER_TIME,    MEANING_CALLS,
                                                   MEANING_FLOPS,         MEANING_MESSAGES,
                                                   MEANING_MESSAGE_BYTES, MEANING_REDUCTIONS};
    for (size_t i = 0; i < FIGURES; i++)
        table_column(table, standard_metric(profile, meanings[i], 1),
                     i == FIGURE_CALLS ? COLUMN_CALLS : COLUMN_TOTAL);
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

uint32_t petsc_log_column(struct petsc_log *log, const char *metric, enum unit unit) {
    size_t count = log->table->columns.count;
    uint32_t column = table_column(
        log->table, profile_metric(log->profile, metric, MEANING_PLAIN, unit, 1, 0), COLUMN_TOTAL);
    if (column == count)
        table_forget_column(log->table, column);
    return column;
}

void petsc_log_put(struct petsc_log *log, uint32_t node, uint32_t column, enum series_kind kind,
                   double value) {
    struct table *table = log->table;
    bool alone = log->profile->ranks.count == 1;
    value = fabs(value) <= LARGEST_FIGURE ? value : NAN;
    // In the series of a lone rank, a node without a cell would pass for zero.
    if (alone ? kind != SERIES_MEAN : isnan(value))
        return;
    uint32_t series =
        alone ? foreign_series(log->profile, table) : table_series(table, kind, NO_ID);
    size_t cells = table->series.items[series].nodes.count;
    double *cell = table_cell(table, series, node);
    bool is_new = table->series.items[series].nodes.count > cells;
    for (size_t i = 0; is_new && i < table->columns.count; i++)
        cell[i] = node == ROOT_NODE && i == FIGURE_CALLS && kind == SERIES_MEAN ? 0 : NAN;
    // An event that stands twice has a mean, but its extremes do not add up.
    cell[column] = isnan(cell[column]) ? value : kind == SERIES_MEAN ? cell[column] + value : NAN;
}

uint32_t petsc_log_rank_series(struct petsc_log *log, uint32_t rank) {
    while (log->profile->threads.count <= rank)
        table_series(
            log->table, SERIES_THREAD,
            profile_add_thread(log->profile,
                               (struct thread){.rank = (uint32_t)log->profile->threads.count}));
    return rank;
}

void petsc_log_drop_last_rank(struct petsc_log *log) {
    series_clear(&log->table->series.items[--log->table->series.count]);
    log->profile->ranks.count = --log->profile->threads.count;
    profile_warn(log->profile, "Rank %zu is left out, since some of its rows are missing.",
                 log->profile->ranks.count);
}
