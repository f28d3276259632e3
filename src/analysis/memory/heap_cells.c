#include "analysis/memory/heap_cells.h"

#include <math.h>

#define KIB 1024.0
#define FEWEST_HIGHS 6
#define SHORTEST_GROWTH 0.05 // seconds
#define LEAST_OF_LIFE 0.1
// Of the box around a path's rise. A straight line fills a half, and a doubling array a third. The
// chance highs of a sampled path that stays level fill more.
#define LEAST_AREA 0.2
#define MOST_AREA 0.7

void heap_amounts_add(struct heap_amounts *sum, const struct heap_amounts *more) {
    sum->peak += more->peak;
    sum->at_end += more->at_end;
    sum->allocated += more->allocated;
    sum->mapped += more->mapped;
    sum->peak_variance += more->peak_variance;
    sum->at_end_variance += more->at_end_variance;
    sum->allocated_variance += more->allocated_variance;
    if (!(more->growth > 0))
        return;
    sum->growth_began =
        sum->growth > 0 ? fmin(sum->growth_began, more->growth_began) : more->growth_began;
    sum->growth_ended = fmax(sum->growth_ended, more->growth_ended);
    sum->growth += more->growth;
    sum->growth_held += more->growth_held;
    // Paths that grow side by side take their steps together.
    sum->growth_steps = fmax(sum->growth_steps, more->growth_steps);
    sum->growth_is_sampled |= more->growth_is_sampled;
}

bool query_open_heap(struct query *query, const struct profile *profile,
                     const struct selection *selection, struct selection *of_heap,
                     struct error *error) {
    uint32_t metric = profile_metric_for(profile, MEANING_HEAP_PEAK);
    *of_heap = *selection;
    of_heap->metric =
        metric == NO_ID ? METRIC_HEAP_PEAK : text_of(profile, profile->metrics.items[metric].name);
    of_heap->grouping = BY_FUNCTION;
    of_heap->statistic = STAT_DEFAULT;
    return query_open(query, profile, of_heap, error);
}

struct heap_reader heap_reader_open(const struct query *query) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    uint32_t peak = query->metric, live = profile_metric_for(profile, MEANING_HEAP_LIVE),
             allocated = profile_metric_for(profile, MEANING_HEAP_ALLOCATED);
    struct heap_reader reader = {.query = query,
                                 .peak = table_find_column(table, peak, COLUMN_SELF),
                                 .at_end = table_find_column(table, live, COLUMN_SELF),
                                 .allocated = table_find_column(table, allocated, COLUMN_SELF),
                                 .mapped = table_find_column(table, peak, COLUMN_MAPPED),
                                 .peak_variance = table_find_column(table, peak, COLUMN_VARIANCE),
                                 .at_end_variance = table_find_column(table, live, COLUMN_VARIANCE),
                                 .allocated_variance =
                                     table_find_column(table, allocated, COLUMN_VARIANCE),
                                 .high = table_find_column(table, peak, COLUMN_HIGH),
                                 .highs = table_find_column(table, peak, COLUMN_HIGHS),
                                 .first_high = table_find_column(table, peak, COLUMN_FIRST_HIGH),
                                 .last_high = table_find_column(table, peak, COLUMN_LAST_HIGH),
                                 .high_area = table_find_column(table, peak, COLUMN_HIGH_AREA)};
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.items[i].heap.state != HEAP_IS_UNKNOWN)
            id_map_intern(&reader.threads,
                          id_pair(profile->threads.items[i].rank, profile->threads.items[i].number),
                          i);
    return reader;
}

void heap_reader_close(struct heap_reader *reader) {
    id_map_free(&reader->threads);
}

uint32_t heap_leader_of(const struct heap_reader *reader, uint32_t series) {
    uint32_t own = reader->query->table->series.items[series].thread;
    const struct thread *thread = &reader->query->profile->threads.items[own];
    uint32_t leader = id_map_find(&reader->threads, id_pair(thread->rank, thread->heap.leader));
    return leader == NO_ID ? own : leader;
}

static double value_in(const double *values, uint32_t column) {
    return column == NO_ID ? NAN : values[column];
}

// What stopped growing long before the end was being set up, the more surely the earlier it began.
static void judge_growth(struct heap_amounts *amounts, const struct heap_reader *reader,
                         const double *values, const struct process_heap *process) {
    double high_kib = value_in(values, reader->high), highs = value_in(values, reader->highs);
    if (!(highs >= FEWEST_HIGHS && high_kib > 0))
        return;
    double began = 1e-3 * value_in(values, reader->first_high) / high_kib;
    double ended = 1e-3 * value_in(values, reader->last_high) / high_kib, span = ended - began;
    double area = 1e-3 * value_in(values, reader->high_area) / (high_kib * span);
    double held = fmax(amounts->peak, amounts->at_end);
    double before = fmin(began - process->began, span), after = process->ended - ended;
    bool lasts = span >= SHORTEST_GROWTH &&
                 span >= LEAST_OF_LIFE * (process->ended - process->began) &&
                 after <= span + 2 * before;
    if (!(lasts && area >= LEAST_AREA && area <= MOST_AREA && held >= 0.5 * high_kib * KIB))
        return;
    amounts->growth = fmin(high_kib * KIB, held);
    amounts->growth_held = fmin(amounts->growth, amounts->at_end);
    amounts->growth_steps = highs;
    amounts->growth_began = began;
    amounts->growth_ended = ended;
    amounts->growth_is_sampled = amounts->allocated_variance > 0;
}

struct heap_amounts heap_cell(const struct heap_reader *reader, const struct series *series,
                              size_t cell, const struct process_heap *process) {
    if (reader->query->reach[series->nodes.items[cell]] != REACH_CHOSEN)
        return (struct heap_amounts){0};
    const double *values = series->values.items + cell * reader->query->table->columns.count;
    struct heap_amounts amounts = {.peak = value_in(values, reader->peak),
                                   .at_end = value_in(values, reader->at_end),
                                   .allocated = value_in(values, reader->allocated),
                                   .mapped = value_in(values, reader->mapped),
                                   .peak_variance = value_in(values, reader->peak_variance),
                                   .at_end_variance = value_in(values, reader->at_end_variance),
                                   .allocated_variance =
                                       value_in(values, reader->allocated_variance)};
    judge_growth(&amounts, reader, values, process);
    return amounts;
}
