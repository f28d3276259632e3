#include "analysis/parallel/arrivals.h"

#include "base/cursor.h"
#include "model/batches.h"
#include "model/messages.h"
#include "names/mpi_calls.h"

#include <math.h>

// The order of adding does not matter, so neither does the size of the team.
static void add_arrival(struct arrivals *arrivals, struct arrival more) {
    uint32_t index =
        id_map_intern(&arrivals->by_key, (uint64_t)more.key, (uint32_t)arrivals->list.count);
    if (index == arrivals->list.count) {
        VECTOR_PUSH(arrivals->list, more);
        return;
    }
    struct arrival *known = &arrivals->list.items[index];
    if (more.shortest_ns < known->shortest_ns ||
        (more.shortest_ns == known->shortest_ns && more.last_rank < known->last_rank)) {
        known->shortest_ns = more.shortest_ns;
        known->last_rank = more.last_rank;
    }
    known->weight = fmax(known->weight, more.weight);
    known->longest_ns = fmax(known->longest_ns, more.longest_ns);
    known->most_work_ns = fmax(known->most_work_ns, more.most_work_ns);
    known->ranks += more.ranks;
}

static double collective_bytes_of(const struct profile *profile, uint32_t rank) {
    size_t count;
    const struct call_site *sites = extras_of(profile, &call_site_kind, rank, &count);
    double bytes = 0, ranks = (double)profile->ranks.count;
    for (size_t i = 0; i < count; i++) {
        struct mpi_call call = mpi_call_named(frame_name(profile, sites[i].call));
        if (call.waiting != WAITS_FOR_ALL && call.spread != SPREAD_TO_ONE)
            bytes += sites[i].bytes * (call.spread == SPREAD_FROM_ALL ? ranks : ceil(log2(ranks)));
    }
    return bytes;
}

static void add_own_share(struct arrivals *arrivals, const struct query *query) {
    const struct profile *profile = query->profile;
    AUTO(id_map_free) struct id_map index_of = {0};
    for (uint32_t i = 0; i < query->ranks.count; i++)
        id_map_intern(&index_of, query->ranks.items[i].rank->number, i);
    struct share share = own_share(query->ranks.count, profile->team);
    for (uint32_t i = share.first; i < share.end; i++) {
        const struct rank *rank = query->ranks.items[i].rank;
        uint32_t index = (uint32_t)(rank - profile->ranks.items);
        size_t count;
        const struct meeting *meetings = extras_of(profile, &meeting_kind, index, &count);
        for (size_t j = 0; j < count; j++)
            add_arrival(arrivals,
                        (struct arrival){meetings[j].key, meetings[j].ns, meetings[j].weight,
                                         meetings[j].ns, meetings[j].work_ns, rank->number, 1});
        const struct sent *sent = extras_of(profile, &extra_sent, index, &count);
        for (size_t j = 0; j < count; j++) {
            uint32_t to = id_map_find(&index_of, sent[j].to);
            if (to != NO_ID)
                arrivals->received_bytes[to] += sent[j].bytes;
        }
        arrivals->collective_bytes =
            fmax(arrivals->collective_bytes, collective_bytes_of(profile, index));
    }
}

static void encode(const struct arrivals *arrivals, size_t ranks, struct buffer *message) {
    buffer_add(message, &arrivals->collective_bytes, sizeof(double));
    buffer_add(message, arrivals->received_bytes, ranks * sizeof(double));
    if (arrivals->list.count)
        buffer_add(message, arrivals->list.items, arrivals->list.count * sizeof(struct arrival));
}

static void add_encoded(struct arrivals *arrivals, size_t ranks, const struct buffer *message) {
    struct cursor in = cursor_over(message->data, message->size);
    double bytes = 0;
    cursor_copy(&in, &bytes, sizeof bytes);
    arrivals->collective_bytes = fmax(arrivals->collective_bytes, bytes);
    for (size_t i = 0; i < ranks; i++) {
        cursor_copy(&in, &bytes, sizeof bytes);
        arrivals->received_bytes[i] += bytes;
    }
    for (struct arrival arrival; cursor_left(&in) >= sizeof arrival;) {
        cursor_copy(&in, &arrival, sizeof arrival);
        add_arrival(arrivals, arrival);
    }
}

static struct arrivals no_arrivals(size_t ranks) {
    return (struct arrivals){.received_bytes = allocate(ranks, sizeof(double))};
}

void arrivals_join(struct arrivals *arrivals, const struct query *query) {
    struct team *team = query->profile->team;
    size_t ranks = query->ranks.count;
    *arrivals = no_arrivals(ranks);
    add_own_share(arrivals, query);
    if (team->size == 1)
        return;
    AUTO(buffer_free) struct buffer theirs = {0}, ours = {0};
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++)
        if (team_receive(team, from, &theirs))
            add_encoded(arrivals, ranks, &theirs);
    encode(arrivals, ranks, &ours);
    if (!team_leads(team))
        team_send(team, 0, &ours);
    if (team_broadcast(team, &ours) && !team_leads(team)) {
        struct arrivals joined = no_arrivals(ranks);
        add_encoded(&joined, ranks, &ours);
        arrivals_free(arrivals);
        *arrivals = joined;
    }
}

void arrivals_free(struct arrivals *arrivals) {
    VECTOR_FREE(arrivals->list);
    id_map_free(&arrivals->by_key);
    free(arrivals->received_bytes);
}

const struct arrival *arrival_of(const struct arrivals *arrivals, const struct meeting *meeting) {
    uint32_t index = id_map_find(&arrivals->by_key, (uint64_t)meeting->key);
    return index != NO_ID && arrivals->list.items[index].ranks == meeting->members
               ? &arrivals->list.items[index]
               : NULL;
}
