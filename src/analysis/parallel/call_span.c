#include "analysis/parallel/call_span.h"

#include "analysis/engine/crew.h"
#include "model/timeline.h"

#include <math.h>
#include <string.h>

static const struct query_rank *rank_numbered(const struct query *query, uint32_t number) {
    for (size_t i = 0; i < query->ranks.count; i++)
        if (query->ranks.items[i].rank->number == number)
            return &query->ranks.items[i];
    return NULL;
}

static struct rank_timeline timeline_in(const struct query *query, const struct query_rank *rank) {
    const struct profile *profile = query->profile;
    return rank && query->table == extras_sample_table(profile)
               ? timeline_of_rank(profile, (uint32_t)(rank->rank - profile->ranks.items))
               : (struct rank_timeline){0};
}

static struct id_map hidden_threads(const struct query *query, const struct query_rank *rank) {
    struct id_map hidden = {0};
    if (!query_hides_helpers(query))
        return hidden;
    AUTO(crew_close) struct crew crew = {0};
    crew_open(&crew, query);
    crew_read(&crew, rank->series.items, rank->series.count);
    for (size_t i = 0; i < crew.members.count; i++) {
        const struct crew_member *member = &crew.members.items[i];
        if (member->duty == DUTY_HELPING)
            id_map_intern(&hidden, (uint64_t)(member->thread - query->profile->threads.items), 0);
    }
    return hidden;
}

static bool is_in_call(const struct query *query, uint32_t node, const char *call) {
    const struct table *table = query->table;
    for (; node != ROOT_NODE; node = table->nodes.items[node].parent)
        if (!strcmp(frame_name(query->profile, table->nodes.items[node].frame), call))
            return true;
    return false;
}

bool find_call_span(const struct query *query, uint32_t rank, const char *call,
                    struct call_span *span) {
    struct rank_timeline own = timeline_in(query, rank_numbered(query, rank));
    *span = (struct call_span){INFINITY, -INFINITY};
    for (size_t i = 0; i < own.entry_count; i++) {
        const struct time_bin *bin = &own.bins[own.entries[i].bin];
        if (bin->end_us > span->until_us && is_in_call(query, own.entries[i].node, call))
            *span = (struct call_span){fmin(span->from_us, bin->start_us), bin->end_us};
    }
    return span->from_us < span->until_us;
}

double *seconds_in_span(const struct query *query, uint32_t rank, struct call_span span) {
    const struct query_rank *chosen = rank_numbered(query, rank);
    struct rank_timeline own = timeline_in(query, chosen);
    if (!own.entry_count)
        return NULL;
    AUTO(id_map_free) struct id_map hidden = hidden_threads(query, chosen);
    double *seconds = allocate(query->table->nodes.count, sizeof *seconds);
    for (size_t i = 0; i < own.entry_count; i++) {
        const struct time_bin *bin = &own.bins[own.entries[i].bin];
        if (bin->end_us > span.from_us && bin->start_us < span.until_us &&
            id_map_find(&hidden, own.entries[i].thread) == NO_ID)
            seconds[own.entries[i].node] += own.entries[i].us / 1e6;
    }
    return seconds;
}
