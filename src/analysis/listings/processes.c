#include "analysis/listings/processes.h"

#include "analysis/engine/measure.h"
#include "analysis/listings/threads.h"

struct meter {
    struct plan plan;
    struct rank_reader reader;
    uint32_t samples_column;
};

struct cost {
    double value, samples;
};

static void meter_open(struct meter *meter, const struct query *query, struct listing *listing) {
    plan_start(&meter->plan, query);
    free(measure_rows(query, &meter->plan, listing));
    rank_reader_open(&meter->reader, query, &meter->plan, query_column(query, query->metric));
    meter->samples_column = table_find_column(query->table, query->metric, COLUMN_SAMPLES);
}

static void meter_close(struct meter *meter) {
    rank_reader_close(&meter->reader);
    plan_free(&meter->plan);
}

// Threads that run side by side, or idle, count as they do in a rank.
static struct cost cost_of(struct meter *meter, const uint32_t *series, size_t count) {
    const struct query *query = meter->reader.query;
    bool adds_up = !meter->reader.longest_thread && !query_hides_helpers(query);
    struct cost cost = {0};
    for (size_t i = 0; i < count; i++) {
        cost.value += adds_up ? value_of_series(&meter->reader, series[i]) : 0;
        cost.samples +=
            sum_of_cells(query, table_values(query->table, series[i]), meter->samples_column);
    }
    if (!adds_up) {
        rank_reader_read(&meter->reader, series, count);
        cost.value = meter->reader.whole;
    }
    return cost;
}

static struct row row_of(const struct query *query, const char *name, const struct spread *spread,
                         double samples) {
    struct row row = row_unknown((struct label){.name = name, .function = NO_ID});
    spread_into_row(spread, query->statistic, &row);
    row.self = row.total;
    row.self_samples = row.total_samples = samples;
    return row;
}

void list_ranks(const struct query *query, struct listing *listing) {
    AUTO(meter_close) struct meter meter;
    meter_open(&meter, query, listing);
    for (size_t i = 0; i < query->ranks.count; i++) {
        const struct query_rank *rank = &query->ranks.items[i];
        struct cost cost = cost_of(&meter, rank->series.items, rank->series.count);
        const char *name = listing_text(listing, "rank %u", rank->rank->number);
        struct row row = row_unknown((struct label){.name = name, .function = NO_ID});
        row.self = row.total = cost.value;
        row.self_samples = row.total_samples = cost.samples;
        VECTOR_PUSH(listing->rows, row);
    }
}

// The processes of one number, over the ranks.
struct process {
    const struct thread *first; // of a chosen rank; NULL where no chosen thread has data
    VECTOR(uint32_t) series;    // in the rank at hand
    struct spread spread;
    double samples;
};

struct numbering {
    uint32_t *of_thread;
    const struct thread **leader; // by thread: the first of its process
    uint32_t count;
};

// A rank lists its threads in the order of their numbers.
static struct numbering number_processes(const struct profile *profile) {
    struct numbering numbering = {allocate(profile->threads.count, sizeof(uint32_t)),
                                  allocate(profile->threads.count, sizeof(struct thread *)), 0};
    AUTO_FREE uint32_t *in_rank = allocate(profile->ranks.count, sizeof *in_rank);
    AUTO(id_map_free) struct id_map first_of = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        uint32_t first = id_map_intern(&first_of, id_pair(thread->rank, thread->pid), i);
        numbering.of_thread[i] = first == i ? in_rank[thread->rank]++ : numbering.of_thread[first];
        numbering.leader[i] = &profile->threads.items[first];
        if (in_rank[thread->rank] > numbering.count)
            numbering.count = in_rank[thread->rank];
    }
    return numbering;
}

static void numbering_free(struct numbering *numbering) {
    free(numbering->of_thread);
    free(numbering->leader);
}

static const char *name_of(const struct query *query, const struct thread *first, uint32_t number,
                           struct listing *listing) {
    const char *name = text_of(query->profile, first->name);
    if (query->selection->full_names && query->ranks.count == 1 && first->pid)
        return listing_text(listing, "process %u (%s%spid %u)", number, name, *name ? ", " : "",
                            first->pid);
    return *name ? listing_text(listing, "process %u (%s)", number, name)
                 : listing_text(listing, "process %u", number);
}

void list_processes(const struct query *query, struct listing *listing) {
    AUTO(meter_close) struct meter meter;
    meter_open(&meter, query, listing);
    AUTO(numbering_free) struct numbering numbering = number_processes(query->profile);
    AUTO_FREE struct process *processes = allocate(numbering.count, sizeof *processes);
    for (size_t r = 0; r < query->ranks.count; r++) {
        const struct query_rank *rank = &query->ranks.items[r];
        for (size_t i = 0; i < rank->series.count; i++) {
            uint32_t thread = query->table->series.items[rank->series.items[i]].thread;
            struct process *process = &processes[numbering.of_thread[thread]];
            process->first = process->first ?: numbering.leader[thread];
            VECTOR_PUSH(process->series, rank->series.items[i]);
        }
        for (struct process *it = processes; it < processes + numbering.count; it++) {
            struct cost cost = it->series.count
                                   ? cost_of(&meter, it->series.items, it->series.count)
                                   : (struct cost){0};
            spread_add(&it->spread, cost.value, rank->rank->number);
            it->samples += cost.samples;
            it->series.count = 0;
        }
    }
    for (uint32_t i = 0; i < numbering.count; i++) {
        struct process *it = &processes[i];
        if (it->first)
            VECTOR_PUSH(listing->rows, row_of(query, name_of(query, it->first, i, listing),
                                              &it->spread, it->samples));
        VECTOR_FREE(it->series);
    }
}
