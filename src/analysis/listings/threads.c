#include "analysis/listings/threads.h"

#include "analysis/engine/measure.h"
#include "analysis/engine/rank_reader.h"

#include <math.h>

struct thread_cost {
    const struct thread *thread; // the first with its number
    struct spread spread;
    double on_this_rank, samples;
    bool shown; // on some rank it is no idle helper
};

// Cheaper than a rank reader, which visits every node for each of what may be thousands of threads.
double sum_of_cells(const struct query *query, const struct series *series, uint32_t column) {
    if (column == NO_ID)
        return NAN;
    double sum = 0;
    for (size_t cell = 0; cell < series->nodes.count; cell++)
        if (query->reach[series->nodes.items[cell]] == REACH_CHOSEN)
            sum += series->values.items[cell * query->table->columns.count + column];
    return sum;
}

double value_of_series(struct rank_reader *reader, uint32_t series) {
    const struct query *query = reader->query;
    if (query->table->columns.items[reader->column].role == COLUMN_SELF &&
        query->table->shape == SHAPE_TREE)
        return sum_of_cells(query, table_values(query->table, series), reader->column) *
               query->profile->metrics.items[query->metric].scale;
    rank_reader_read(reader, &series, 1);
    return reader->whole;
}

static const struct thread *thread_of(const struct query *query, uint32_t series) {
    return &query->profile->threads.items[query->table->series.items[series].thread];
}

static struct row thread_row(const struct query *query, const struct thread_cost *cost,
                             struct listing *listing) {
    const char *name = text_of(query->profile, cost->thread->name);
    struct label label = {.function = NO_ID};
    label.name = *name ? listing_text(listing, "thread %u (%s)", cost->thread->number, name)
                       : listing_text(listing, "thread %u", cost->thread->number);
    struct row row = row_unknown(label);
    spread_into_row(&cost->spread, query->statistic, &row);
    row.self = row.total;
    row.self_samples = row.total_samples = cost->samples;
    return row;
}

void list_threads(const struct query *query, struct listing *listing) {
    AUTO(plan_free) struct plan plan;
    AUTO(rank_reader_close) struct rank_reader reader;
    plan_start(&plan, query);
    free(measure_rows(query, &plan, listing));
    rank_reader_open(&reader, query, &plan, query_column(query, query->metric));
    uint32_t samples = table_find_column(query->table, query->metric, COLUMN_SAMPLES);

    AUTO_FREE struct thread_cost *costs = allocate(query->profile->threads.count, sizeof *costs);
    AUTO(id_map_free) struct id_map place = {0};
    for (size_t r = 0; r < query->ranks.count; r++)
        for (size_t i = 0; i < query->ranks.items[r].series.count; i++) {
            const struct thread *thread = thread_of(query, query->ranks.items[r].series.items[i]);
            struct thread_cost *cost =
                &costs[id_map_intern(&place, thread->number, (uint32_t)place.count)];
            cost->thread = cost->thread ? cost->thread : thread;
        }
    AUTO(crew_close) struct crew crew = {0};
    if (query_hides_helpers(query))
        crew_open(&crew, query);
    for (size_t r = 0; r < query->ranks.count; r++) {
        const struct query_rank *rank = &query->ranks.items[r];
        if (crew.query)
            crew_read(&crew, rank->series.items, rank->series.count);
        for (size_t i = 0; i < rank->series.count; i++) {
            if (crew.query && crew.members.items[i].duty == DUTY_HELPING)
                continue;
            uint32_t series = rank->series.items[i];
            struct thread_cost *cost =
                &costs[id_map_find(&place, thread_of(query, series)->number)];
            cost->shown = true;
            cost->on_this_rank += value_of_series(&reader, series);
            cost->samples += sum_of_cells(query, table_values(query->table, series), samples);
        }
        for (size_t i = 0; i < place.count; i++) {
            spread_add(&costs[i].spread, costs[i].on_this_rank, rank->rank->number);
            costs[i].on_this_rank = 0;
        }
    }
    for (size_t i = 0; i < place.count; i++)
        if (costs[i].shown)
            VECTOR_PUSH(listing->rows, thread_row(query, &costs[i], listing));
}
