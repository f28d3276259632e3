#include "analysis/compare/waits.h"

#include "analysis/engine/culprit.h"
#include "analysis/parallel/budget.h"
#include "model/states.h"

#include <math.h>
#include <string.h>

// By node: its entry in the alignment, or NO_ID. The caller frees it.
static uint32_t *entries_of(const struct crew *crew, unsigned parts, bool off_cpu,
                            struct alignment *alignment) {
    const struct query *query = crew->query;
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    uint32_t *entries = allocate(query->table->nodes.count, sizeof *entries);
    for (uint32_t i = 0; i < query->table->nodes.count; i++) {
        entries[i] = NO_ID;
        if (query->reach[i] != REACH_CHOSEN ||
            !(parts & PART_BIT(budget_part(crew->activities[i]))) ||
            (off_cpu && state_is_on_cpu(state_of_node(query->profile, query->table, i))))
            continue;
        AUTO_FREE char *name = culprit_name(query, culprits[i]);
        struct label label = label_of_remainder("[no function]");
        if (name)
            label = (struct label){
                .name = name, .function = query->profile->frames.items[culprits[i].frame].function};
        entries[i] = alignment_entry(alignment, NO_ID, &label, query->selection->full_names);
    }
    return entries;
}

static void read_thread(const struct query *query, uint32_t id, const uint32_t *entries,
                        double *seconds) {
    const struct series *series = table_values(query->table, id);
    uint32_t column = query_column(query, query->metric);
    for (size_t cell = 0; cell < series->nodes.count; cell++)
        if (entries[series->nodes.items[cell]] != NO_ID)
            seconds[entries[series->nodes.items[cell]]] += query_cell(query, series, cell, column);
}

void add_waits(const struct profile *profile, const struct selection *selection, unsigned parts,
               bool off_cpu, enum statistic statistic, struct alignment *alignment, size_t run) {
    struct selection of_wall;
    struct error error;
    AUTO(query_close) struct query query;
    if (!query_open_wall(&query, profile, selection, &of_wall, &error) || query.reduced)
        return;
    AUTO(crew_close) struct crew crew;
    crew_open(&crew, &query);
    AUTO_FREE uint32_t *entries = entries_of(&crew, parts, off_cpu, alignment);
    size_t count = alignment->entries.count;
    AUTO_FREE double *longest = allocate(count, sizeof *longest);
    AUTO_FREE double *seconds = allocate(count, sizeof *seconds);
    AUTO_FREE struct spread *spreads = allocate(count, sizeof *spreads);
    for (size_t r = 0; count && r < query.ranks.count; r++) {
        memset(longest, 0, count * sizeof *longest);
        crew_read(&crew, query.ranks.items[r].series.items, query.ranks.items[r].series.count);
        for (size_t m = 0; m < crew.members.count; m++) {
            if (crew.members.items[m].duty != DUTY_WORKING)
                continue;
            memset(seconds, 0, count * sizeof *seconds);
            read_thread(&query, crew.members.items[m].series, entries, seconds);
            for (size_t i = 0; i < count; i++)
                longest[i] = fmax(longest[i], seconds[i]);
        }
        for (size_t i = 0; i < count; i++)
            spread_add(&spreads[i], longest[i], query.ranks.items[r].rank->number);
    }
    for (uint32_t i = 0; i < count; i++)
        alignment_values(alignment, i)[run] += spread_reduce(&spreads[i], statistic);
}
