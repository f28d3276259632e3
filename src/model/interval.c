#include "model/interval.h"

#include "model/merge.h"
#include "model/translate.h"

#include <math.h>

static double gain(double later, double earlier) {
    return isnan(earlier) || isnan(later) ? later : fmax(later - earlier, 0);
}

static void subtract_ranks(struct profile *interval, const struct profile *earlier) {
    AUTO(id_map_free) struct id_map by_number = {0};
    for (uint32_t i = 0; i < interval->ranks.count; i++)
        id_map_intern(&by_number, interval->ranks.items[i].number, i);
    for (size_t i = 0; i < earlier->ranks.count; i++) {
        const struct rank *old = &earlier->ranks.items[i];
        uint32_t id = id_map_find(&by_number, old->number);
        if (id == NO_ID)
            continue;
        struct rank *rank = &interval->ranks.items[id];
        rank->wall = gain(rank->wall, old->wall);
        rank->cpu = gain(rank->cpu, old->cpu);
        rank->startup = gain(rank->startup, old->startup);
        rank->shutdown = gain(rank->shutdown, old->shutdown);
        rank->paused = gain(rank->paused, old->paused);
    }
}

// A thread's number changes when an earlier process starts another, so the system's ids are used.
// The entry that later threads share has none, and goes by its process.
static uint64_t thread_key(const struct profile *profile, uint32_t id) {
    const struct thread *thread = &profile->threads.items[id];
    return id_pair(profile->ranks.items[thread->rank].number,
                   thread->tid ? thread->tid : ~thread->pid);
}

// The interval's id for each of the earlier profile's threads, or NO_ID. The caller frees them.
static uint32_t *match_threads(const struct profile *interval, const struct profile *earlier) {
    AUTO(id_map_free) struct id_map known = {0};
    for (uint32_t i = 0; i < interval->threads.count; i++)
        id_map_intern(&known, thread_key(interval, i), i);
    uint32_t *threads = allocate(earlier->threads.count, sizeof *threads);
    for (uint32_t i = 0; i < earlier->threads.count; i++)
        threads[i] = id_map_find(&known, thread_key(earlier, i));
    return threads;
}

struct subtraction {
    struct profile *interval;
    const struct profile *earlier;
    uint32_t *frames, *threads;
};

static uint32_t same_metric(const struct subtraction *work, uint32_t metric) {
    text_id name = work->earlier->metrics.items[metric].name;
    return profile_find_metric(work->interval, text_of(work->earlier, name));
}

static void subtract_series(struct table *table, uint32_t target, const struct series *old,
                            const uint32_t *nodes, const uint32_t *columns, size_t width) {
    for (size_t cell = 0; cell < old->nodes.count; cell++) {
        double *values = table_cell(table, target, nodes[old->nodes.items[cell]]);
        for (size_t i = 0; i < width; i++)
            if (columns[i] != NO_ID)
                values[columns[i]] = gain(values[columns[i]], old->values.items[cell * width + i]);
    }
    table_rest_series(table, target);
}

// What is held is a level, and no sum over time.
static bool is_level(const struct profile *profile, struct column column) {
    enum meaning meaning = profile->metrics.items[column.metric].meaning;
    return meaning == MEANING_HEAP_PEAK || meaning == MEANING_HEAP_LIVE;
}

static void subtract_table(const struct subtraction *work, struct table *table,
                           const struct table *old) {
    AUTO_FREE uint32_t *nodes = translate_nodes(table, old, work->frames);
    AUTO_FREE uint32_t *columns = allocate(old->columns.count, sizeof *columns);
    for (size_t i = 0; i < old->columns.count; i++)
        columns[i] = is_level(work->earlier, old->columns.items[i])
                         ? NO_ID
                         : table_find_column(table, same_metric(work, old->columns.items[i].metric),
                                             old->columns.items[i].role);
    for (uint32_t i = 0; i < old->series.count; i++) {
        const struct series *series = table_values(old, i);
        uint32_t thread = series->kind == SERIES_THREAD ? work->threads[series->thread] : NO_ID;
        if (thread != NO_ID)
            subtract_series(table, table_series(table, SERIES_THREAD, thread), series, nodes,
                            columns, old->columns.count);
    }
}

static void forget_longest_calls(struct table *table) {
    for (uint32_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].role == COLUMN_LONGEST)
            table_forget_column(table, i);
}

struct profile *profile_interval(const struct profile *earlier, const struct profile *later,
                                 struct error *error) {
    struct profile *interval = profile_new("");
    if (!profile_merge(interval, later, false, error)) {
        profile_free(interval);
        return NULL;
    }
    struct subtraction work = {interval, earlier, translate_frames(interval, earlier),
                               match_threads(interval, earlier)};
    for (size_t i = 0; i < earlier->tables.count; i++) {
        const struct table *old = earlier->tables.items[i];
        const struct table *table =
            old->columns.count
                ? profile_table_of(interval, same_metric(&work, old->columns.items[0].metric))
                : NULL;
        if (table)
            subtract_table(&work, (struct table *)table, old);
    }
    for (size_t i = 0; i < interval->tables.count; i++)
        forget_longest_calls(interval->tables.items[i]);
    subtract_ranks(interval, earlier);
    free(work.frames);
    free(work.threads);
    return interval;
}
