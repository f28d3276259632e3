#include "analysis/engine/spread.h"

#include "analysis/engine/reader_pass.h"

#include <math.h>

#define SEVERAL (NO_ID - 1)

static void forget_if_unknown(struct spread *spread) {
    if (isnan(spread->sum))
        spread->min = spread->max = spread->min_rank = spread->max_rank = spread->ranks_present =
            NAN;
}

void spread_join(struct spread *spread, const struct spread *later) {
    if (spread->ranks == 0 || later->min < spread->min) {
        spread->min = later->min;
        spread->min_rank = later->min_rank;
    }
    if (spread->ranks == 0 || later->max > spread->max) {
        spread->max = later->max;
        spread->max_rank = later->max_rank;
    }
    spread->sum += later->sum;
    spread->ranks += later->ranks;
    spread->ranks_present += later->ranks_present;
    forget_if_unknown(spread);
}

static struct spread spread_of_one(double value, uint32_t rank) {
    struct spread spread = {0 + value, value, value, rank, rank, 1, value != 0};
    forget_if_unknown(&spread);
    return spread;
}

void spread_add(struct spread *spread, double value, uint32_t rank) {
    struct spread later = spread_of_one(value, rank);
    spread_join(spread, &later);
}

void spread_set_sum(struct spread *spread, double sum) {
    spread->sum = sum;
    forget_if_unknown(spread);
}

double spread_reduce(const struct spread *spread, enum statistic statistic) {
    if (spread->ranks == 0)
        return NAN;
    switch (statistic) {
    case STAT_MAX:
        return spread->max;
    case STAT_MIN:
        return spread->min;
    case STAT_SUM:
        return spread->sum;
    default:
        return spread->sum / spread->ranks;
    }
}

double spread_size(const struct spread *spread, enum statistic statistic) {
    return fmax(fabs(spread_reduce(spread, statistic)), fmax(fabs(spread->min), fabs(spread->max)));
}

void spread_into_row(const struct spread *spread, enum statistic statistic, struct row *row) {
    row->total = spread_reduce(spread, statistic);
    row->min = spread->min;
    row->max = spread->max;
    row->min_rank = spread->min_rank;
    row->max_rank = spread->max_rank;
    row->ranks_present = spread->ranks_present;
}

// By row: the one node whose whole value the row shows, NO_ID, or SEVERAL.
static uint32_t *sole_nodes(const struct rank_reader *reader) {
    const struct query *query = reader->query;
    bool counts_calls = query->table->columns.items[reader->column].role == COLUMN_CALLS;
    uint32_t *sole = allocate(reader->plan->row_count, sizeof *sole);
    AUTO_FREE bool *pruned = allocate(query->table->nodes.count, sizeof *pruned);
    for (size_t row = 0; row < reader->plan->row_count; row++)
        sole[row] = NO_ID;
    for (uint32_t i = (uint32_t)query->table->nodes.count; --i > 0;) {
        uint32_t row = (counts_calls ? reader->plan->calls_row : reader->plan->total_row)[i];
        pruned[i] |= query->reach[i] != REACH_CHOSEN;
        pruned[query->table->nodes.items[i].parent] |= pruned[i];
        if (row != NO_ID)
            sole[row] = sole[row] == NO_ID && !pruned[i] ? i : SEVERAL;
    }
    return sole;
}

static void set_extreme(struct spread *spread, enum series_kind kind, double value, double scale) {
    if (kind == SERIES_MIN || kind == SERIES_MAX)
        *(kind == SERIES_MIN ? &spread->min : &spread->max) = value * scale;
    else
        *(kind == SERIES_MIN_RANK ? &spread->min_rank : &spread->max_rank) = value;
}

// The extreme of a sum cannot be had from the extremes of its parts.
static void take_extremes(const struct rank_reader *reader, const struct series *series,
                          const uint32_t *sole, struct column_spread *spread) {
    const struct query *query = reader->query;
    struct column column = query->table->columns.items[reader->column];
    double scale = query->profile->metrics.items[column.metric].scale;
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        uint32_t row =
            (column.role == COLUMN_CALLS ? reader->plan->calls_row : reader->plan->total_row)[node];
        double value = series->values.items[cell * query->table->columns.count + reader->column];
        if (node == ROOT_NODE && !query->filters_paths)
            set_extreme(&spread->whole, series->kind, value, scale);
        else if (row != NO_ID && sole[row] == node && column.role != COLUMN_SELF)
            set_extreme(&spread->of_rows[spread->row_count + row], series->kind, value, scale);
    }
}

static struct spread spread_of_mean(double mean, size_t ranks) {
    return (struct spread){mean * (double)ranks, NAN, NAN, NAN, NAN, (double)ranks, NAN};
}

static void spread_as_reduced(struct rank_reader *reader, struct column_spread *spread) {
    const struct table *table = reader->query->table;
    size_t ranks = reader->query->ranks.count;
    uint32_t mean = NO_ID, *sole = sole_nodes(reader);
    for (uint32_t i = 0; i < table->series.count; i++)
        mean = table->series.items[i].kind == SERIES_MEAN ? i : mean;
    rank_reader_read(reader, &mean, mean != NO_ID);
    spread->of_rows = allocate(2 * spread->row_count, sizeof *spread->of_rows);
    struct spread *self = spread->of_rows, *total = self + spread->row_count;
    for (size_t row = 0; row < reader->plan->row_count; row++) {
        self[row] = spread_of_mean(reader->self[row], ranks);
        total[row] = spread_of_mean(reader->total[row], ranks);
    }
    spread->whole = spread_of_mean(reader->whole, ranks);
    for (uint32_t i = 0; i < table->series.count; i++)
        if (i != mean)
            take_extremes(reader, &table->series.items[i], sole, spread);
    // Self equals total on every rank where it does so in the mean.
    for (size_t row = 0; row < reader->plan->row_count; row++)
        if (reader->self[row] == reader->total[row])
            self[row] = total[row];
    free(sole);
}

static void take_only_rank(struct rank_reader *reader, struct column_spread *spread) {
    const struct query_rank *rank = reader->query->ranks.items;
    rank_reader_read(reader, rank->series.items, rank->series.count);
    spread->own_rank = rank->rank->number;
    spread->own_self = reader->self;
    spread->own_total = reader->total;
    reader->self = reader->total = NULL;
    spread->whole = spread_of_one(reader->whole, spread->own_rank);
}

struct column_spread spread_of_reader(struct rank_reader *reader) {
    const struct query *query = reader->query;
    struct column_spread spread = {.row_count = reader->plan->row_count};
    if (query->reduced) {
        spread_as_reduced(reader, &spread);
    } else if (query->ranks.count == 1 && query->profile->team->size == 1) {
        take_only_rank(reader, &spread);
    } else {
        spread.of_rows = reader_pass_spreads(reader);
        spread.whole = spread.of_rows[2 * spread.row_count];
    }
    rank_reader_close(reader);
    return spread;
}

struct spread spread_of_self(const struct column_spread *spread, size_t row) {
    return spread->of_rows ? spread->of_rows[row]
                           : spread_of_one(spread->own_self[row], spread->own_rank);
}

struct spread spread_of_total(const struct column_spread *spread, size_t row) {
    return spread->of_rows ? spread->of_rows[spread->row_count + row]
                           : spread_of_one(spread->own_total[row], spread->own_rank);
}

double reduced_self(const struct column_spread *spread, size_t row, enum statistic statistic) {
    struct spread self = spread_of_self(spread, row);
    return spread_reduce(&self, statistic);
}

double reduced_total(const struct column_spread *spread, size_t row, enum statistic statistic) {
    struct spread total = spread_of_total(spread, row);
    return spread_reduce(&total, statistic);
}

struct column_spread spread_of_column(const struct query *query, const struct plan *plan,
                                      uint32_t column) {
    struct rank_reader reader;
    rank_reader_open(&reader, query, plan, column);
    return spread_of_reader(&reader);
}

void column_spread_free(struct column_spread *spread) {
    free(spread->of_rows);
    free(spread->own_self);
    free(spread->own_total);
}
