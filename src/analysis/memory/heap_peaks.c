#include "analysis/memory/heap_peaks.h"

#include "analysis/engine/rank_pass.h"

#include <math.h>
#include <string.h>

struct process_sum {
    uint32_t leader;
    struct heap_amounts amounts;
};

static void read_rank(void *context, const struct query_rank *rank, double *numbers) {
    const struct heap_reader *reader = context;
    const struct query *query = reader->query;
    AUTO_FREE struct process_sum *sums = allocate(rank->series.count, sizeof *sums);
    AUTO(id_map_free) struct id_map places = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < rank->series.count; i++) {
        uint32_t leader = heap_leader_of(reader, rank->series.items[i]);
        const struct process_heap *process = &query->profile->threads.items[leader].heap;
        if (!heap_was_recorded(process->state) || process->state == HEAP_IS_A_SUM)
            continue;
        uint32_t place = id_map_intern(&places, leader, count);
        count += place == count;
        sums[place].leader = leader;
        const struct series *series = table_values(query->table, rank->series.items[i]);
        for (size_t cell = 0; cell < series->nodes.count; cell++) {
            struct heap_amounts amounts = heap_cell(reader, series, cell, process);
            heap_amounts_add(&sums[place].amounts, &amounts);
        }
    }
    struct rank_heap most = {NAN, NAN, NAN, NAN};
    for (const struct process_sum *sum = sums; sum < sums + count; sum++) {
        if (!(sum->amounts.peak <= most.peak)) {
            most.peak = sum->amounts.peak;
            most.peak_leader = sum->leader;
        }
        if (!(sum->amounts.growth_held <= most.growth)) {
            most.growth = sum->amounts.growth_held;
            most.growth_leader = sum->leader;
        }
    }
    memcpy(numbers, &most, sizeof most);
}

struct rank_heap *rank_heaps_of(const struct heap_reader *reader) {
    struct rank_pass pass = {.query = reader->query,
                             .name = "heaps",
                             .width = sizeof(struct rank_heap) / sizeof(double),
                             .read = read_rank,
                             .context = (void *)reader};
    return (struct rank_heap *)rank_pass_each_rank(&pass);
}

struct rank_peak *heap_peaks_by_rank(const struct profile *profile,
                                     const struct selection *selection, size_t *count) {
    *count = 0;
    struct selection of_heap;
    struct error ignored;
    AUTO(query_close) struct query query = {0};
    if (profile_metric_for(profile, MEANING_HEAP_PEAK) == NO_ID ||
        !query_open_heap(&query, profile, selection, &of_heap, &ignored))
        return NULL;
    AUTO(heap_reader_close) struct heap_reader reader = heap_reader_open(&query);
    AUTO_FREE struct rank_heap *heaps = rank_heaps_of(&reader);
    struct rank_peak *peaks = allocate(query.ranks.count, sizeof *peaks);
    for (size_t i = 0; i < query.ranks.count; i++)
        peaks[i] = (struct rank_peak){query.ranks.items[i].rank->number, heaps[i].peak};
    *count = query.ranks.count;
    return peaks;
}
