// Each kind of record is joined over all parts before the next kind, so that ids follow the order
// of first use over all ranks, as they would in one part.
#include "pack/join.h"

#include "model/translate.h"
#include "rundir/tables/timer_notes.h"

#include <string.h>

static void join_facts(struct profile *profile, const struct part *parts, size_t count) {
    bool named = false;
    for (size_t i = 0; i < count && !named; i++) {
        const char *program = profile_fact(parts[i].profile, FACT_PROGRAM);
        if ((named = program != NULL))
            profile_set_fact(profile, FACT_PROGRAM, program);
        if (named && !profile_fact(profile, FACT_COMMAND))
            profile_set_fact(profile, FACT_COMMAND, profile_fact(parts[i].profile, FACT_COMMAND));
    }
    // Values that a later rank replaces must leave no text behind.
    struct profile *labels = profile_new("");
    for (size_t i = 0; i < count; i++)
        copy_labels(labels, parts[i].profile);
    copy_labels(profile, labels);
    profile_free(labels);
}

static void join_notes(struct profile *profile, const struct part *parts, size_t count) {
    AUTO(buffer_free) struct buffer misuses = {0};
    for (size_t i = 0; i < count; i++) {
        const struct profile *part = parts[i].profile;
        profile->complete &= part->complete;
        copy_notes(profile, part);
        buffer_add(&misuses, parts[i].misuses.data, parts[i].misuses.size);
    }
    note_misuses(profile, &misuses);
}

static void join_threads(struct profile *profile, const struct profile *part) {
    for (size_t i = 0; i < part->ranks.count; i++)
        profile->ranks.items[part->ranks.items[i].number].wall = part->ranks.items[i].wall;
    for (size_t i = 0; i < part->threads.count; i++) {
        struct thread thread = part->threads.items[i];
        thread.rank = part->ranks.items[thread.rank].number;
        thread.name = translate_text(profile, part, thread.name);
        profile_add_thread(profile, thread);
    }
}

// The profile's column for one of a part's, which is added if it is new.
static uint32_t column_for(struct profile *profile, struct table *table, const struct profile *part,
                           struct column column, bool has_mpi) {
    const struct metric *metric = &part->metrics.items[column.metric];
    const char *name = settled_metric_name(text_of(part, metric->name), has_mpi);
    // The heap's columns come last, and their names are not to be taken by a user's counters.
    if (metric->meaning == MEANING_COUNTER &&
        (!strcmp(name, METRIC_HEAP_PEAK) || !strcmp(name, METRIC_HEAP_LIVE) ||
         !strcmp(name, METRIC_HEAP_ALLOCATED)))
        name = text_of(part, metric->name);
    // A source's metric, whose column comes first, keeps its name from a user's counter.
    uint32_t namesake = profile_find_metric(profile, name);
    if (namesake != NO_ID && profile->metrics.items[namesake].meaning != metric->meaning)
        name = text_of(part, metric->name);
    uint32_t id =
        profile_metric(profile, name, metric->meaning, metric->unit, metric->scale, metric->flags);
    return table_column(table, id, column.role);
}

static void join_columns(struct profile *profile, const struct part *parts, size_t count,
                         uint32_t id, bool has_mpi) {
    struct table *table = profile_add_table(profile, SHAPE_TREE);
    for (size_t i = 0; i < count; i++) {
        const struct table *own = parts[i].profile->tables.items[id];
        for (size_t j = 0; j < own->columns.count; j++)
            column_for(profile, table, parts[i].profile, own->columns.items[j], has_mpi);
    }
}

struct buffer choose_counters(const struct part *parts, size_t count) {
    AUTO(dictionary_free) struct dictionary seen = {0};
    struct buffer names = {0};
    bool too_many = false;
    for (size_t i = 0; i < count; i++) {
        const struct profile *part = parts[i].profile;
        too_many |= parts[i].timers.counters_cut;
        for (size_t j = 0; j < part->metrics.count; j++) {
            const char *name = text_of(part, part->metrics.items[j].name);
            size_t known = seen.entries.count;
            if (!is_user_counter(name) || dictionary_intern(&seen, name, strlen(name)) < known)
                continue;
            if (known < MAX_COUNTERS)
                buffer_add(&names, name, strlen(name) + 1);
            else
                too_many = true;
        }
    }
    if (!too_many)
        buffer_truncate(&names, 0);
    return names;
}

// The profile's table for a part's: those that exist are in the part's order.
static struct table *table_for(const struct profile *profile, uint32_t id) {
    size_t sampled = profile->tables.count &&
                     table_find_column(profile->tables.items[0], 0, COLUMN_SAMPLES) != NO_ID;
    if (id == SAMPLE_TABLE)
        return sampled ? profile->tables.items[0] : NULL;
    size_t count = profile->tables.count;
    bool has_heap = count && table_find_column(profile->tables.items[count - 1],
                                               profile_metric_for(profile, MEANING_HEAP_PEAK),
                                               COLUMN_VARIANCE) != NO_ID;
    if (id == HEAP_TABLE)
        return has_heap ? profile->tables.items[count - 1] : NULL;
    return count > sampled + has_heap ? profile->tables.items[sampled] : NULL;
}

static uint32_t first_series_of(const struct profile *profile, const struct table *table,
                                const struct profile *part) {
    uint32_t first = 0, rank = part->ranks.count ? part->ranks.items[0].number : NO_ID;
    while (first < table->series.count &&
           profile->threads.items[table->series.items[first].thread].rank < rank)
        first++;
    return first;
}

void find_part(struct profile *profile, const struct part *part, bool run_has_mpi,
               struct table_placement own[PART_TABLES]) {
    AUTO_FREE uint32_t *frames = translate_frames(profile, part->profile);
    for (uint32_t id = 0; id < PART_TABLES; id++) {
        const struct table *from = part->profile->tables.items[id];
        struct table *table = table_for(profile, id);
        own[id] = (struct table_placement){.table = table};
        if (!table)
            continue;
        own[id].first_series = first_series_of(profile, table, part->profile);
        own[id].nodes = translate_nodes(table, from, frames);
        own[id].columns = allocate(from->columns.count, sizeof *own[id].columns);
        for (size_t i = 0; i < from->columns.count; i++)
            own[id].columns[i] =
                column_for(profile, table, part->profile, from->columns.items[i], run_has_mpi);
    }
}

static void join_tables(struct profile *profile, const struct part *part, uint32_t first_thread) {
    AUTO_FREE uint32_t *frames = translate_frames(profile, part->profile);
    for (uint32_t id = 0; id < PART_TABLES; id++) {
        const struct table *from = part->profile->tables.items[id];
        struct table *table = table_for(profile, id);
        if (!table)
            continue;
        free(translate_nodes(table, from, frames));
        for (size_t i = 0; i < from->series.count; i++)
            VECTOR_PUSH(table->series,
                        (struct series){.thread = first_thread + from->series.items[i].thread});
    }
}

struct timer_totals join_parts(struct profile *profile, const struct part *parts, size_t count) {
    struct timer_totals timers = {0};
    bool sampled = false, has_heap = false;
    for (size_t i = 0; i < count; i++) {
        timer_totals_add(&timers, &parts[i].timers);
        sampled |= parts[i].profile->tables.items[SAMPLE_TABLE]->columns.count > 0;
        has_heap |= parts[i].profile->tables.items[HEAP_TABLE]->columns.count > 0;
    }
    join_facts(profile, parts, count);
    join_notes(profile, parts, count);
    uint32_t *(*const kinds[])(struct profile *, const struct profile *) = {
        translate_modules, translate_functions, translate_frames};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (size_t i = 0; i < count; i++)
            free(kinds[kind](profile, parts[i].profile));
    if (sampled)
        join_columns(profile, parts, count, SAMPLE_TABLE, false);
    if (timers.any)
        join_columns(profile, parts, count, TIMER_TABLE, timers.has_mpi);
    if (has_heap)
        join_columns(profile, parts, count, HEAP_TABLE, false);
    for (size_t i = 0; i < count; i++) {
        uint32_t first_thread = (uint32_t)profile->threads.count;
        join_threads(profile, parts[i].profile);
        join_tables(profile, &parts[i], first_thread);
    }
    return timers;
}
