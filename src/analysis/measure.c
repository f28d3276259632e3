#include "analysis/measure.h"

#include "analysis/meter.h"

#include <math.h>

void spread_add(struct spread *spread, double value, uint32_t rank) {
    if (!spread->ranks || value < spread->min) {
        spread->min = value;
        spread->min_rank = rank;
    }
    if (!spread->ranks || value > spread->max) {
        spread->max = value;
        spread->max_rank = rank;
    }
    spread->sum += value;
    spread->ranks++;
    spread->ranks_present += value != 0;
}

double spread_reduce(const struct spread *spread, enum statistic statistic) {
    if (!spread->ranks || isnan(spread->sum))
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

void spread_into_row(const struct spread *spread, enum statistic statistic, struct row *row) {
    row->total = spread_reduce(spread, statistic);
    if (isnan(row->total))
        return;
    row->min = spread->min;
    row->max = spread->max;
    row->min_rank = spread->min_rank;
    row->max_rank = spread->max_rank;
    row->ranks_present = spread->ranks_present;
}

struct column_spread {
    struct spread *self, *total; // by row
    struct spread whole;
};

static struct column_spread spread_column(const struct query *query, const struct plan *plan,
                                          uint32_t column) {
    struct column_spread spread = {.self = allocate(plan->row_count, sizeof(struct spread)),
                                   .total = allocate(plan->row_count, sizeof(struct spread))};
    struct meter meter;
    meter_open(&meter, query, plan, column);
    for (size_t i = 0; i < query->ranks.count; i++) {
        const struct query_rank *rank = &query->ranks.items[i];
        meter_read(&meter, rank->series.items, rank->series.count);
        for (size_t row = 0; row < plan->row_count; row++) {
            spread_add(&spread.self[row], meter.self[row], rank->rank->number);
            spread_add(&spread.total[row], meter.total[row], rank->rank->number);
        }
        spread_add(&spread.whole, meter.whole, rank->rank->number);
    }
    meter_close(&meter);
    return spread;
}

static void free_spread(struct column_spread *spread) {
    free(spread->self);
    free(spread->total);
}

static void measure_values(const struct query *query, const struct plan *plan, struct row *rows,
                           struct listing *listing) {
    struct column_spread spread = spread_column(query, plan, query_column(query, query->metric));
    for (size_t i = 0; i < plan->row_count; i++) {
        rows[i].self = spread_reduce(&spread.self[i], query->statistic);
        spread_into_row(&spread.total[i], query->statistic, &rows[i]);
    }
    listing->total = spread_reduce(&spread.whole, query->statistic);
    free_spread(&spread);
}

static void measure_samples(const struct query *query, const struct plan *plan, struct row *rows,
                            struct listing *listing) {
    uint32_t column = table_find_column(query->table, query->metric, COLUMN_SAMPLES);
    if (column == NO_ID)
        return;
    struct column_spread spread = spread_column(query, plan, column);
    for (size_t i = 0; i < plan->row_count; i++) {
        rows[i].self_samples = spread.self[i].sum;
        rows[i].total_samples = spread.total[i].sum;
    }
    listing->samples = spread.whole.sum;
    free_spread(&spread);
}

struct row *measure_rows(const struct query *query, const struct plan *plan,
                         struct listing *listing) {
    struct row *rows = allocate(plan->row_count, sizeof *rows);
    for (size_t i = 0; i < plan->row_count; i++)
        rows[i] = row_unknown((struct label){0});
    measure_values(query, plan, rows, listing);
    measure_samples(query, plan, rows, listing);
    return rows;
}

bool row_is_empty(const struct row *row) {
    return row->min == 0 && row->max == 0 && row->self == 0 && !(row->calls > 0) &&
           !(row->total_samples > 0);
}
