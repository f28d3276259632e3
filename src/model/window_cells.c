#include "model/window_cells.h"

#include "model/states.h"
#include "model/store.h"
#include "model/timeline.h"

#include <math.h>

enum {
    KEPT_BYTES = 64 << 20
};

// The bins keep the time of a process's first thread apart, and that of its others together.
struct group {
    double life_us, on_cpu_us, off_cpu_us;
    double lacking_us;    // the sum of what each thread's entries leave of its life
    double off_cpu_scale; // the watcher's estimates must fit into the time that the samples leave
};

struct member {
    uint32_t group;
    double life_us, on_cpu_us, off_cpu_us;
};

struct loading {
    const struct profile *profile;
    struct table *table;
    struct series_block block;
    struct rank_timeline timeline;
    struct id_map member_of; // by thread
    struct member *members;  // by series of the block
    struct group *groups;
};

static bool is_on_cpu(const struct loading *loading, uint32_t node) {
    return state_is_on_cpu(state_of_node(loading->profile, loading->table, node));
}

static double life_us(const struct rank_timeline *timeline, const struct thread *thread) {
    double start = thread->start * 1e6, end = thread->end * 1e6, life = fmax(end - start, 0);
    for (size_t i = 0; i < timeline->bin_count; i++) {
        const struct time_bin *bin = &timeline->bins[i];
        double shared = fmin(end, bin->end_us) - fmax(start, bin->start_us);
        if (shared > 0)
            life -= bin->paused_us * shared / (bin->end_us - bin->start_us);
    }
    return fmax(life, 0);
}

static struct member *member_of(const struct loading *loading, const struct time_entry *entry) {
    return &loading->members[id_map_find(&loading->member_of, entry->thread)];
}

static double lacking_us(const struct loading *loading, const struct member *member) {
    double scale = loading->groups[member->group].off_cpu_scale;
    return fmax(member->life_us - member->on_cpu_us - scale * member->off_cpu_us, 0);
}

static void take_stock(struct loading *loading) {
    AUTO(id_map_free) struct id_map group_of = {0};
    uint32_t count = loading->block.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = loading->table->series.items[loading->block.first + i].thread;
        const struct thread *thread = &loading->profile->threads.items[id];
        id_map_intern(&loading->member_of, id, i);
        loading->members[i] = (struct member){
            .group = id_map_intern(&group_of, id_pair(thread->pid, thread->tid == thread->pid), i),
            .life_us = life_us(&loading->timeline, thread)};
    }
    for (size_t i = 0; i < loading->timeline.entry_count; i++) {
        const struct time_entry *entry = &loading->timeline.entries[i];
        struct member *member = member_of(loading, entry);
        *(is_on_cpu(loading, entry->node) ? &member->on_cpu_us : &member->off_cpu_us) += entry->us;
    }
    for (const struct member *member = loading->members; member < loading->members + count;
         member++) {
        struct group *group = &loading->groups[member->group];
        group->life_us += member->life_us;
        group->on_cpu_us += member->on_cpu_us;
        group->off_cpu_us += member->off_cpu_us;
        double room = fmax(group->life_us - group->on_cpu_us, 0);
        group->off_cpu_scale = group->off_cpu_us > room ? room / group->off_cpu_us : 1;
    }
    for (uint32_t i = 0; i < count; i++)
        loading->groups[loading->members[i].group].lacking_us +=
            lacking_us(loading, &loading->members[i]);
}

// Each metric has its time and its samples, in that order.
static void add(const struct loading *loading, const struct member *member, uint32_t node,
                double us, double samples) {
    const struct profile *profile = loading->profile;
    uint32_t series = loading->block.first + (uint32_t)(member - loading->members);
    for (size_t i = 0; i < profile->metrics.count && us > 0; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        bool of_cpu = metric->meaning == MEANING_CPU_TIME;
        if (of_cpu && !is_on_cpu(loading, node))
            continue;
        double *cell = table_cell(loading->table, series,
                                  of_cpu ? node_above_states(profile, loading->table, node) : node);
        cell[2 * i] += round(us * 1e-6 / metric->scale);
        cell[2 * i + 1] += samples;
    }
}

// A bin counts the watcher's looks and the sampler's samples together, so the rate divides them.
static void add_entries(const struct loading *loading) {
    const struct rank_timeline *timeline = &loading->timeline;
    double samples = 0, us[2] = {0}, passed[2] = {0}; // off and on the CPU
    for (size_t i = 0; i < timeline->bin_count; i++)
        samples += timeline->bins[i].samples;
    for (size_t i = 0; i < timeline->entry_count; i++)
        us[is_on_cpu(loading, timeline->entries[i].node)] += timeline->entries[i].us;
    double rate = profile_counter(loading->profile, COUNTER_RATE_ACHIEVED);
    double running = us[false] > 0 ? fmin(samples, us[true] * 1e-6 * rate) : samples;
    const double counts[2] = {samples - running, running};
    for (size_t i = 0; i < timeline->entry_count; i++) {
        const struct time_entry *entry = &timeline->entries[i];
        const struct member *member = member_of(loading, entry);
        bool on_cpu = is_on_cpu(loading, entry->node);
        if (!(entry->us > 0))
            continue;
        double before = round(passed[on_cpu]);
        passed[on_cpu] += counts[on_cpu] * entry->us / us[on_cpu];
        add(loading, member, entry->node,
            entry->us * (on_cpu ? 1 : loading->groups[member->group].off_cpu_scale),
            round(passed[on_cpu]) - before);
    }
}

static void add_unseen_time(const struct loading *loading, uint32_t node) {
    for (uint32_t i = 0; i < loading->block.count; i++) {
        const struct member *member = &loading->members[i];
        const struct group *group = &loading->groups[member->group];
        double unseen = group->life_us - group->on_cpu_us - group->off_cpu_us;
        if (unseen > 0 && group->lacking_us > 0)
            add(loading, member, node, unseen * lacking_us(loading, member) / group->lacking_us, 0);
    }
}

// It exists from cells_from_timeline on, so this adds nothing.
static uint32_t unseen_node(struct profile *profile, struct table *table) {
    return table_child(table, ROOT_NODE, state_frame(profile, STATE_BLOCKED));
}

static bool load_rank(void *profile, struct table *table, struct series_block block,
                      struct error *error) {
    (void)error;
    AUTO_FREE struct member *members = allocate(block.count, sizeof *members);
    AUTO_FREE struct group *groups = allocate(block.count, sizeof *groups);
    struct loading loading = {.profile = profile,
                              .table = table,
                              .block = block,
                              .timeline = timeline_of_rank(profile, (uint32_t)block.place),
                              .members = members,
                              .groups = groups};
    take_stock(&loading);
    add_entries(&loading);
    add_unseen_time(&loading, unseen_node(profile, table));
    for (uint32_t i = 0; i < block.count; i++)
        table_rest_series(table, block.first + i);
    id_map_free(&loading.member_of);
    return true;
}

static void clear(struct table *table) {
    for (size_t i = 0; i < table->series.count; i++)
        series_clear(&table->series.items[i]);
    table->series.count = table->columns.count = 0;
    id_map_free(&table->series_of);
    table->series_of = (struct id_map){0};
    if (table->store)
        VECTOR_FREE(table->store->blocks);
    free(table->store);
    table->store = NULL;
}

// A block for each rank that has threads, with a series for each.
static void add_blocks(const struct profile *profile, struct table *table) {
    AUTO_FREE uint32_t *next = allocate(profile->ranks.count, sizeof *next);
    for (size_t i = 0; i < profile->threads.count; i++) {
        next[profile->threads.items[i].rank]++;
        VECTOR_PUSH(table->series, (struct series){.kind = SERIES_THREAD});
    }
    for (uint32_t rank = 0, first = 0; rank < profile->ranks.count; rank++) {
        struct series_block block = {.first = first, .count = next[rank], .place = rank};
        if (block.count)
            VECTOR_PUSH(table->store->blocks, block);
        next[rank] = first;
        first += block.count;
    }
    for (uint32_t i = 0; i < profile->threads.count; i++)
        table->series.items[next[profile->threads.items[i].rank]++].thread = i;
}

void cells_from_timeline(struct profile *profile, struct table *table) {
    clear(table);
    for (uint32_t metric = 0; metric < profile->metrics.count; metric++) {
        table_column(table, metric, COLUMN_SELF);
        table_column(table, metric, COLUMN_SAMPLES);
    }
    unseen_node(profile, table);
    table->store = allocate(1, sizeof *table->store);
    *table->store = (struct store){.load = load_rank, .source = profile, .budget = KEPT_BYTES};
    add_blocks(profile, table);
}
