#include "analysis/parallel/lateness_pass.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/rank_pass.h"
#include "analysis/parallel/arrivals.h"
#include "names/activity.h"
#include "names/mpi_calls.h"

#include <math.h>
#include <string.h>

enum {
    MANY_RANKS = 200,
    ROWS_WITH_FEW = 256,
    ROWS_WITH_MANY = 12,
};

#define COVERED 0.8 // a sample that stands for this much of a site's time speaks for all of it

// Taking a sample makes a rank a little late, and one sample more or less is chance.
#define NOTABLE_WAIT_NS 1e6
#define NOTABLE_WORK_NS 1.5e7

// A call's own time cannot tell waiting from a transfer, so only what exceeds a slow one counts.
struct network {
    double ns_per_call, ns_per_byte;
};

static const struct network within_host = {1e4, 1}, between_hosts = {1e5, 10};

struct site {
    struct call_site stored;
    enum mpi_waiting waiting;
    bool counts;       // else it is start-up, shutdown or MPI-IO
    double late_ns;    // of `stored.ns`
    double told_ns;    // that the records of its peers or its meetings stand for
    double sampled_ns; // of its stacks
};

// A part of a site's time: for one peer, or at one of the user's lines.
struct site_part {
    uint32_t site;
    double what, ns;
};

struct site_parts {
    VECTOR(struct site_part) list;
    struct id_map index;
};

struct reading {
    const struct query *query;
    struct arrivals arrivals;
    struct culprit *culprits; // by node of the samples, or NULL
    struct network network;
    size_t row_count;
    VECTOR(struct site) sites; // this and the rest are of one rank
    struct site_parts peers, places;
};

static void add_part(struct site_parts *parts, uint32_t site, double what, double ns) {
    uint32_t index = id_map_intern(&parts->index, id_pair(site, (uint32_t)(int64_t)what),
                                   (uint32_t)parts->list.count);
    if (index == parts->list.count)
        VECTOR_PUSH(parts->list, (struct site_part){site, what, 0});
    parts->list.items[index].ns += ns;
}

static void site_parts_free(struct site_parts *parts) {
    VECTOR_FREE(parts->list);
    id_map_free(&parts->index);
    *parts = (struct site_parts){0};
}

static const void *records_of(const struct reading *reading, const struct query_rank *rank,
                              const struct extra_kind *kind, size_t *count) {
    const struct profile *profile = reading->query->profile;
    return extras_of(profile, kind, (uint32_t)(rank->rank - profile->ranks.items), count);
}

static struct site *site_at(const struct reading *reading, uint32_t index) {
    return index < reading->sites.count && reading->sites.items[index].counts
               ? &reading->sites.items[index]
               : NULL;
}

static void read_sites(struct reading *reading, const struct query_rank *rank) {
    const struct profile *profile = reading->query->profile;
    size_t count;
    const struct call_site *stored = records_of(reading, rank, &call_site_kind, &count);
    reading->sites.count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = frame_name(profile, stored[i].call);
        VECTOR_PUSH(reading->sites,
                    (struct site){stored[i], mpi_call_named(name).waiting,
                                  .counts = role_of_function(name).activity == ACTIVITY_MPI});
    }
}

// The sample gives the shares, and the site's exact time their sum.
static void split_meetings(struct reading *reading, const struct query_rank *rank,
                           struct rank_waits *waits) {
    size_t count;
    const struct meeting *meetings = records_of(reading, rank, &meeting_kind, &count);
    for (size_t i = 0; i < count; i++) {
        const struct arrival *arrival = arrival_of(&reading->arrivals, &meetings[i]);
        struct site *site = site_at(reading, meetings[i].site);
        if (!arrival || !site || site->waiting != WAITS_FOR_ALL)
            continue;
        double weight = arrival->weight / WHOLE_MEETING;
        site->told_ns += weight * meetings[i].ns;
        if (arrival->most_work_ns > NOTABLE_WORK_NS) {
            waits->work += weight * meetings[i].work_ns * 1e-9;
            waits->less_work += weight * (arrival->most_work_ns - meetings[i].work_ns) * 1e-9;
        }
        if (meetings[i].ns > arrival->shortest_ns)
            add_part(&reading->peers, meetings[i].site, arrival->last_rank,
                     weight * (meetings[i].ns - arrival->shortest_ns));
    }
    for (size_t i = 0; i < reading->peers.list.count; i++) {
        struct site_part *part = &reading->peers.list.items[i];
        const struct site *site = &reading->sites.items[part->site];
        if (site->told_ns > COVERED * site->stored.ns)
            part->ns *= site->stored.ns / site->told_ns;
        waits->in_meetings += part->ns * 1e-9;
    }
    for (size_t i = 0; i < reading->sites.count; i++) {
        const struct site *site = &reading->sites.items[i];
        if (site->waiting == WAITS_FOR_ALL && site->told_ns <= COVERED * site->stored.ns)
            waits->untold += (site->stored.ns - site->told_ns) * 1e-9;
    }
}

// Data may move during any later call, so the rank's bytes are spread over all that wait.
static void allow_for_transfers(struct reading *reading, const struct query_rank *rank) {
    double bytes = reading->arrivals.collective_bytes +
                   reading->arrivals.received_bytes[rank - reading->query->ranks.items];
    double open_ns = 0;
    for (size_t i = 0; i < reading->sites.count; i++) {
        struct site *site = site_at(reading, (uint32_t)i);
        if (!site || site->waiting == WAITS_FOR_ALL)
            continue;
        bytes += site->stored.bytes;
        double calls = site->waiting == WAITS_BY_POLLING ? 0 : site->stored.calls;
        if (site->waiting != WAITS_FOR_NONE)
            site->late_ns = fmax(site->stored.ns - calls * reading->network.ns_per_call, 0);
        open_ns += site->late_ns;
    }
    double share = open_ns > 0 ? fmax(1 - bytes * reading->network.ns_per_byte / open_ns, 0) : 0;
    for (size_t i = 0; i < reading->sites.count; i++)
        reading->sites.items[i].late_ns *= share;
}

static void split_others(struct reading *reading, const struct query_rank *rank,
                         struct rank_waits *waits) {
    allow_for_transfers(reading, rank);
    size_t count;
    const struct awaited_peer *peers = records_of(reading, rank, &awaited_peer_kind, &count);
    for (size_t i = 0; i < count; i++) {
        struct site *site = site_at(reading, peers[i].site);
        if (!site || site->late_ns <= 0 || peers[i].peer == NO_ID ||
            peers[i].peer == rank->rank->number)
            continue;
        double ns = fmin(peers[i].ns, site->stored.ns - site->told_ns);
        site->told_ns += ns;
        add_part(&reading->peers, peers[i].site, peers[i].peer,
                 site->late_ns * ns / site->stored.ns);
    }
    for (uint32_t i = 0; i < reading->sites.count; i++) {
        const struct site *site = &reading->sites.items[i];
        double hidden = 1 - site->told_ns / site->stored.ns;
        // Less is the rounding of the two sums.
        if (site->late_ns > 0 && hidden > 1e-3)
            add_part(&reading->peers, i, PEER_HIDDEN, site->late_ns * hidden);
        waits->for_peers += site->late_ns * 1e-9;
    }
}

static void find_places(struct reading *reading, const struct query_rank *rank) {
    size_t count;
    const struct site_stack *stacks = records_of(reading, rank, &site_stack_kind, &count);
    for (size_t i = 0; reading->culprits && i < count; i++) {
        struct site *site = site_at(reading, stacks[i].site);
        uint32_t frame = reading->culprits[stacks[i].node].frame;
        if (site && frame != NO_ID) {
            add_part(&reading->places, stacks[i].site, frame, stacks[i].ns);
            site->sampled_ns += stacks[i].ns;
        }
    }
    for (uint32_t i = 0; i < reading->sites.count; i++) {
        struct site *site = &reading->sites.items[i];
        if (!site->sampled_ns)
            add_part(&reading->places, i, site->stored.caller, site->sampled_ns = 1);
    }
}

struct rows {
    VECTOR(struct place_wait) list;
    struct dictionary keys;
};

static void rows_free(struct rows *rows) {
    VECTOR_FREE(rows->list);
    dictionary_free(&rows->keys);
}

static void add_row(struct rows *rows, struct place_wait row) {
    const double key[] = {row.caller, row.call, row.peer};
    uint32_t index = dictionary_intern(&rows->keys, key, sizeof key);
    if (index == rows->list.count)
        VECTOR_PUSH(rows->list, row);
    else
        rows->list.items[index].seconds += row.seconds;
}

static int by_falling_seconds(const void *left, const void *right) {
    const struct place_wait *a = left, *b = right;
    return compare_falling(a->seconds, b->seconds) ?: compare_falling(b->peer, a->peer);
}

static void sort_rows(struct rows *rows) {
    if (rows->list.count)
        qsort(rows->list.items, rows->list.count, sizeof *rows->list.items, by_falling_seconds);
}

static void write_rows(const struct reading *reading, struct rank_waits *waits) {
    AUTO(rows_free) struct rows all = {0}, kept = {0};
    for (size_t i = 0; i < reading->places.list.count; i++) {
        const struct site_part *place = &reading->places.list.items[i];
        const struct site *site = &reading->sites.items[place->site];
        for (size_t j = 0; j < reading->peers.list.count; j++) {
            const struct site_part *peer = &reading->peers.list.items[j];
            if (peer->site == place->site && peer->ns > 0)
                add_row(&all, (struct place_wait){peer->ns * 1e-9 * place->ns / site->sampled_ns,
                                                  place->what, site->stored.call, peer->what});
        }
    }
    sort_rows(&all);
    for (size_t i = 0; i < all.list.count; i++) {
        struct place_wait row = all.list.items[i];
        if (all.list.count > reading->row_count && i >= reading->row_count / 2 && row.peer >= 0)
            row.peer = PEER_SEVERAL;
        add_row(&kept, row);
    }
    sort_rows(&kept);
    for (size_t i = 0; i < kept.list.count && i < reading->row_count; i++)
        waits->rows[i] = kept.list.items[i];
}

static size_t width_for(size_t row_count) {
    return (sizeof(struct rank_waits) + row_count * sizeof(struct place_wait)) / sizeof(double);
}

static void read_waits(void *context, const struct query_rank *rank, double *numbers) {
    struct reading *reading = context;
    struct rank_waits *waits = memset(numbers, 0, width_for(reading->row_count) * sizeof *numbers);
    read_sites(reading, rank);
    for (size_t i = 0; i < reading->sites.count; i++)
        if (reading->sites.items[i].counts)
            waits->in_mpi += reading->sites.items[i].stored.ns * 1e-9;
    split_meetings(reading, rank, waits);
    split_others(reading, rank, waits);
    find_places(reading, rank);
    write_rows(reading, waits);
    site_parts_free(&reading->peers);
    site_parts_free(&reading->places);
}

// Two numbers for each node. When a rank is last, all the members lose what it has done more.
static void read_work(void *context, const struct query_rank *rank, double *numbers) {
    const struct reading *reading = context;
    memset(numbers, 0, 2 * reading->query->table->nodes.count * sizeof *numbers);
    size_t count;
    const struct meeting *meetings = records_of(reading, rank, &meeting_kind, &count);
    for (const struct meeting *meeting = meetings; count--; meeting++) {
        const struct arrival *arrival = arrival_of(&reading->arrivals, meeting);
        if (!arrival || meeting->work == NO_ID ||
            arrival->longest_ns - arrival->shortest_ns < NOTABLE_WAIT_NS)
            continue;
        double seconds = arrival->weight / WHOLE_MEETING * meeting->work_ns * 1e-9;
        double *own = numbers + 2 * (size_t)meeting->work;
        own[0] += arrival->last_rank == rank->rank->number ? seconds * meeting->members : 0;
        own[1] += seconds;
    }
}

static bool spans_hosts(const struct profile *profile) {
    for (size_t i = 1; i < profile->ranks.count; i++)
        if (profile->ranks.items[i].host != profile->ranks.items[0].host)
            return true;
    return false;
}

static void add_work(struct lateness_numbers *numbers, const struct rank_pass *pass) {
    size_t count = pass->query->table->nodes.count;
    AUTO_FREE struct spread *spreads = rank_pass_spreads(pass);
    numbers->of_last = allocate(count, sizeof(double));
    numbers->of_members = allocate(count, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        numbers->of_last[i] = spread_reduce(&spreads[2 * i], STAT_MEAN);
        numbers->of_members[i] = spread_reduce(&spreads[2 * i + 1], STAT_MEAN);
    }
}

struct lateness_numbers lateness_numbers_of(const struct query *query) {
    bool has_samples = query->table == extras_sample_table(query->profile);
    struct reading reading = {.query = query,
                              .network = spans_hosts(query->profile) ? between_hosts : within_host,
                              .row_count =
                                  query->ranks.count < MANY_RANKS ? ROWS_WITH_FEW : ROWS_WITH_MANY};
    const struct rank_pass pass = {query, "waits for ranks", .width = width_for(reading.row_count),
                                   read_waits, &reading};
    const struct rank_pass work = {query, "work before collectives",
                                   .width = 2 * query->table->nodes.count, read_work, &reading};
    bool compares_work = has_samples && query->ranks.count > 1;
    if (!rank_pass_is_summarised(&pass) || (compares_work && !rank_pass_has_spreads(&work))) {
        arrivals_join(&reading.arrivals, query);
        reading.culprits = has_samples ? culprits_of(query) : NULL;
    }
    struct lateness_numbers numbers = {.of_ranks = rank_pass_each_rank(&pass),
                                       .row_count = reading.row_count};
    if (compares_work)
        add_work(&numbers, &work);
    arrivals_free(&reading.arrivals);
    free(reading.culprits);
    VECTOR_FREE(reading.sites);
    return numbers;
}

void lateness_numbers_free(struct lateness_numbers *numbers) {
    free(numbers->of_ranks);
    free(numbers->of_last);
    free(numbers->of_members);
}

const struct rank_waits *waits_of_rank(const struct lateness_numbers *numbers, size_t index) {
    return (const struct rank_waits *)(numbers->of_ranks + index * width_for(numbers->row_count));
}
