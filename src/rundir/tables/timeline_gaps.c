#include "rundir/tables/timeline_gaps.h"

#include <math.h>

#define SMALLEST_NEW_ENTRY 0.01 // of a bin
#define NEARBY_US 5e5           // how far past its neighbours a bin may borrow a place from

enum cause {
    CAUSE_BLOCKED,
    CAUSE_CORE,
    CAUSE_NONE, // on the CPU, or at no place
};

// One thread in one bin. Times are in microseconds.
struct visit {
    const struct time_entry *first, *end;
    const struct time_entry *largest[CAUSE_NONE + 1]; // of each cause, or NULL
    const struct time_entry *wait, *place; // where unseen waits go, for something else or a core
    double us[CAUSE_NONE + 1], gap;
};

struct filling {
    struct profile *profile;
    struct table *table;
    const struct time_bin *bins;
    size_t bin_count;
    struct visit *visits;           // of the present thread, by bin
    struct time_entry_list *filled; // by bin
};

static enum cause cause_at(const struct filling *filling, uint32_t node) {
    enum state state = state_of_node(filling->profile, filling->table, node);
    if (state == STATE_CORE)
        return CAUSE_CORE;
    return state_is_on_cpu(state) || filling->table->nodes.items[node].parent == ROOT_NODE
               ? CAUSE_NONE
               : CAUSE_BLOCKED;
}

static void add_exact_times(const struct filling *filling, uint32_t thread, double us[CAUSE_NONE]) {
    struct table *table = filling->table;
    uint32_t wall = profile_metric_for(filling->profile, MEANING_WALL_TIME);
    uint32_t column = table_find_column(table, wall, COLUMN_SELF);
    uint32_t id = table_series(table, SERIES_THREAD, thread);
    const struct series *series = &table->series.items[id];
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        enum cause cause = cause_at(filling, series->nodes.items[cell]);
        if (cause != CAUSE_NONE)
            us[cause] += series->values.items[cell * table->columns.count + column] / 1e3;
    }
}

// Takes the entries of the first one's thread, and returns their end.
static const struct time_entry *read_visits(struct filling *filling, const struct time_entry *entry,
                                            const struct time_entry *end) {
    uint32_t id = entry->thread;
    const struct thread *thread = &filling->profile->threads.items[id];
    for (size_t i = 0; i < filling->bin_count; i++) {
        const struct time_bin *bin = &filling->bins[i];
        struct visit visit = {.first = entry, .gap = -bin->paused_us};
        visit.gap +=
            fmin(bin->end_us, 1e6 * thread->end) - fmax(bin->start_us, 1e6 * thread->start);
        for (; entry < end && entry->thread == id && entry->bin == i; entry++) {
            enum cause cause = cause_at(filling, entry->node);
            visit.us[cause] += entry->us;
            visit.gap -= entry->us;
            if (!visit.largest[cause] || entry->us > visit.largest[cause]->us)
                visit.largest[cause] = entry;
        }
        visit.end = entry;
        visit.gap = fmax(visit.gap, 0);
        filling->visits[i] = visit;
    }
    return entry;
}

// A look stands for the time before it, so a later bin wins a tie.
static const struct time_entry *nearest(const struct filling *filling, size_t bin, size_t reach,
                                        enum cause cause) {
    for (size_t step = 0; step <= reach; step++) {
        if (bin + step < filling->bin_count && filling->visits[bin + step].largest[cause])
            return filling->visits[bin + step].largest[cause];
        if (step <= bin && filling->visits[bin - step].largest[cause])
            return filling->visits[bin - step].largest[cause];
    }
    return NULL;
}

// Only a process's first thread borrows, since the bins may hold another's time under its fellows.
static void choose_places(const struct filling *filling, size_t bin, bool borrows) {
    struct visit *visit = &filling->visits[bin];
    const struct time_bin *middle = &filling->bins[filling->bin_count / 2];
    double width = middle->end_us - middle->start_us;
    size_t reach = borrows && visit->gap > SMALLEST_NEW_ENTRY * width
                       ? 1 + (size_t)fmin(NEARBY_US / width, TIMELINE_BINS)
                       : 0;
    visit->wait = nearest(filling, bin, reach, CAUSE_BLOCKED);
    visit->place = visit->largest[CAUSE_CORE] ?: visit->largest[CAUSE_BLOCKED];
    visit->place = visit->place ?: visit->largest[CAUSE_NONE] ?: visit->wait;
    visit->place = visit->place ?: nearest(filling, bin, reach, CAUSE_NONE);
}

static double share_of_room(double missing, double room) {
    return room > 0 ? fmin(fmax(missing, 0) / room, 1) : 0;
}

static void fill_visit(struct filling *filling, uint32_t bin, const double more[CAUSE_NONE + 1]) {
    const struct visit *visit = &filling->visits[bin];
    struct time_entry_list *filled = &filling->filled[bin];
    for (const struct time_entry *seen = visit->first; seen < visit->end; seen++) {
        struct time_entry entry = *seen;
        enum cause cause = cause_at(filling, entry.node);
        entry.us += round(more[cause] * entry.us / visit->us[cause]);
        VECTOR_PUSH(filled->entries, entry);
    }
    double least = SMALLEST_NEW_ENTRY * (filling->bins[bin].end_us - filling->bins[bin].start_us);
    if (visit->wait && !visit->largest[CAUSE_BLOCKED] && more[CAUSE_BLOCKED] >= least)
        VECTOR_PUSH(filled->entries,
                    (struct time_entry){bin, visit->wait->thread, visit->wait->node,
                                        round(more[CAUSE_BLOCKED])});
    if (!visit->place || visit->largest[CAUSE_CORE] || more[CAUSE_CORE] < least)
        return;
    uint32_t node = table_child(
        filling->table, node_above_states(filling->profile, filling->table, visit->place->node),
        state_frame(filling->profile, STATE_CORE));
    VECTOR_PUSH(filled->entries,
                (struct time_entry){bin, visit->place->thread, node, round(more[CAUSE_CORE])});
}

// Waits for a core that no sample saw were mostly at waking, where the thread had been blocked.
static void fill_thread(struct filling *filling, uint32_t id) {
    const struct thread *thread = &filling->profile->threads.items[id];
    double missing[CAUSE_NONE] = {0}, room[CAUSE_NONE] = {0};
    add_exact_times(filling, id, missing);
    for (size_t bin = 0; bin < filling->bin_count; bin++) {
        const struct visit *visit = &filling->visits[bin];
        choose_places(filling, bin, thread->tid == thread->pid);
        for (enum cause cause = 0; cause < CAUSE_NONE; cause++)
            missing[cause] -= visit->us[cause];
        room[CAUSE_BLOCKED] += visit->wait ? visit->gap : 0;
        room[CAUSE_CORE] += visit->place ? visit->gap : 0;
    }
    double blocked = share_of_room(missing[CAUSE_BLOCKED], room[CAUSE_BLOCKED]);
    double core =
        share_of_room(missing[CAUSE_CORE], room[CAUSE_CORE] - blocked * room[CAUSE_BLOCKED]);
    for (uint32_t bin = 0; bin < filling->bin_count; bin++) {
        const struct visit *visit = &filling->visits[bin];
        double more[CAUSE_NONE + 1] = {visit->wait ? blocked * visit->gap : 0};
        more[CAUSE_CORE] = core * (visit->gap - more[CAUSE_BLOCKED]);
        fill_visit(filling, bin, more);
    }
}

void fill_timeline_gaps(struct profile *profile, struct table *table, const struct time_bin *bins,
                        size_t bin_count, struct time_entry_list *list) {
    if (!list->entries.count)
        return;
    AUTO_FREE struct visit *visits = allocate(bin_count, sizeof *visits);
    AUTO_FREE struct time_entry_list *filled = allocate(bin_count, sizeof *filled);
    struct filling filling = {profile, table, bins, bin_count, visits, filled};
    const struct time_entry *end = list->entries.items + list->entries.count;
    for (const struct time_entry *entry = list->entries.items; entry < end;) {
        uint32_t thread = entry->thread;
        entry = read_visits(&filling, entry, end);
        fill_thread(&filling, thread);
    }
    list->entries.count = 0;
    for (size_t bin = 0; bin < bin_count; bin++) {
        for (size_t i = 0; i < filled[bin].entries.count; i++)
            VECTOR_PUSH(list->entries, filled[bin].entries.items[i]);
        VECTOR_FREE(filled[bin].entries);
    }
}
