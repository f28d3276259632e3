#include "rundir/tables/timeline_gaps.h"

#include <math.h>

#define SMALLEST_NEW_ENTRY 0.01 // of a bin

enum cause {
    CAUSE_BLOCKED,
    CAUSE_CORE,
    CAUSE_NONE, // on the CPU, or at no place
};

// Of a thread, in microseconds.
struct shortfall {
    double missing[CAUSE_NONE];
    double room[CAUSE_NONE]; // in the bins where that may have been
};

// The entries of one thread in one bin.
struct visit {
    struct time_entry *first, *end, *largest;
    double us[CAUSE_NONE + 1], gap;
};

struct filling {
    struct profile *profile;
    struct table *table;
    const struct time_bin *bins;
    struct id_map shortfall_of; // by thread
    VECTOR(struct shortfall) shortfalls;
};

static enum cause cause_at(const struct filling *filling, uint32_t node) {
    enum state state = state_of_node(filling->profile, filling->table, node);
    if (state == STATE_CORE)
        return CAUSE_CORE;
    return state_is_on_cpu(state) || filling->table->nodes.items[node].parent == ROOT_NODE
               ? CAUSE_NONE
               : CAUSE_BLOCKED;
}

static struct shortfall exact_times(const struct filling *filling, uint32_t thread) {
    struct table *table = filling->table;
    uint32_t wall = profile_metric_for(filling->profile, MEANING_WALL_TIME);
    uint32_t column = table_find_column(table, wall, COLUMN_SELF);
    uint32_t id = table_series(table, SERIES_THREAD, thread);
    const struct series *series = &table->series.items[id];
    struct shortfall exact = {0};
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        enum cause cause = cause_at(filling, series->nodes.items[cell]);
        if (cause != CAUSE_NONE)
            exact.missing[cause] +=
                series->values.items[cell * table->columns.count + column] / 1e3;
    }
    return exact;
}

static struct shortfall *shortfall_of(struct filling *filling, uint32_t thread) {
    uint32_t id =
        id_map_intern(&filling->shortfall_of, thread, (uint32_t)filling->shortfalls.count);
    if (id == filling->shortfalls.count)
        VECTOR_PUSH(filling->shortfalls, exact_times(filling, thread));
    return &filling->shortfalls.items[id];
}

static struct visit visit_at(const struct filling *filling, struct time_entry *first,
                             const struct time_entry *end) {
    const struct time_bin *bin = &filling->bins[first->bin];
    const struct thread *thread = &filling->profile->threads.items[first->thread];
    struct visit visit = {.first = first, .end = first, .largest = first};
    visit.gap = fmin(bin->end_us, 1e6 * thread->end) - fmax(bin->start_us, 1e6 * thread->start) -
                bin->paused_us;
    for (; visit.end < end && visit.end->bin == first->bin && visit.end->thread == first->thread;
         visit.end++) {
        visit.us[cause_at(filling, visit.end->node)] += visit.end->us;
        visit.gap -= visit.end->us;
        visit.largest = visit.end->us > visit.largest->us ? visit.end : visit.largest;
    }
    visit.gap = fmax(visit.gap, 0);
    return visit;
}

static void count_visit(struct filling *filling, const struct visit *visit) {
    struct shortfall *shortfall = shortfall_of(filling, visit->first->thread);
    for (enum cause cause = 0; cause < CAUSE_NONE; cause++)
        shortfall->missing[cause] -= visit->us[cause];
    shortfall->room[CAUSE_BLOCKED] += visit->us[CAUSE_BLOCKED] > 0 ? visit->gap : 0;
    shortfall->room[CAUSE_CORE] += visit->gap;
}

static double share_of_room(double missing, double room) {
    return room > 0 ? fmin(fmax(missing, 0) / room, 1) : 0;
}

// Waits for a core that no sample saw were mostly at waking, where the thread had been blocked.
static void fill_visit(struct filling *filling, const struct visit *visit,
                       struct time_entry_list *filled) {
    struct shortfall own = *shortfall_of(filling, visit->first->thread);
    double blocked = share_of_room(own.missing[CAUSE_BLOCKED], own.room[CAUSE_BLOCKED]);
    double core = share_of_room(own.missing[CAUSE_CORE],
                                own.room[CAUSE_CORE] - blocked * own.room[CAUSE_BLOCKED]);
    double more[CAUSE_NONE + 1] = {visit->us[CAUSE_BLOCKED] > 0 ? blocked * visit->gap : 0};
    more[CAUSE_CORE] = core * (visit->gap - more[CAUSE_BLOCKED]);
    for (const struct time_entry *seen = visit->first; seen < visit->end; seen++) {
        struct time_entry entry = *seen;
        enum cause cause = cause_at(filling, entry.node);
        entry.us += round(more[cause] * entry.us / visit->us[cause]);
        VECTOR_PUSH(filled->entries, entry);
    }
    const struct time_bin *bin = &filling->bins[visit->first->bin];
    if (visit->us[CAUSE_CORE] > 0 ||
        more[CAUSE_CORE] < SMALLEST_NEW_ENTRY * (bin->end_us - bin->start_us))
        return;
    struct time_entry entry = *visit->largest;
    entry.node =
        table_child(filling->table, node_above_states(filling->profile, filling->table, entry.node),
                    state_frame(filling->profile, STATE_CORE));
    entry.us = round(more[CAUSE_CORE]);
    VECTOR_PUSH(filled->entries, entry);
}

void fill_timeline_gaps(struct profile *profile, struct table *table, const struct time_bin *bins,
                        struct time_entry_list *list) {
    if (!list->entries.count)
        return;
    struct filling filling = {.profile = profile, .table = table, .bins = bins};
    struct time_entry_list filled = {0};
    struct time_entry *end = list->entries.items + list->entries.count;
    for (struct visit at = {.end = list->entries.items}; at.end < end;) {
        at = visit_at(&filling, at.end, end);
        count_visit(&filling, &at);
    }
    for (struct visit at = {.end = list->entries.items}; at.end < end;) {
        at = visit_at(&filling, at.end, end);
        fill_visit(&filling, &at, &filled);
    }
    VECTOR_FREE(list->entries);
    *list = filled;
    VECTOR_FREE(filling.shortfalls);
    id_map_free(&filling.shortfall_of);
}
